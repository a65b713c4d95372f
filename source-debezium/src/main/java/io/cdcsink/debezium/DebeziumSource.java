package io.cdcsink.debezium;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.database.internal.Addresses;
import io.cdcsink.database.internal.mysql.MysqlUrl;
import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.database.internal.server.Address;
import io.cdcsink.debezium.internal.binlog.BinlogProperties;
import io.cdcsink.debezium.internal.binlog.BinlogSource;
import io.cdcsink.debezium.internal.reader.SlotSource;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.database.SourceDatabase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Reads the log of PostgreSQL, MySQL or MariaDB through Debezium's embedded engine: a snapshot of
 * each table, then its changes. The replication slot advances only past what every sink has
 * finished. A table whose changes the log has missed, as when a migration swaps it, is truncated in
 * the sinks and gets a new snapshot.
 *
 * <p>Checkpoints go to the pipeline's store, or without one to the table {@code
 * cdcsink.checkpoints} in the source database. The slot outlives the pipeline, and the server keeps
 * its log for it until someone drops it. Immutable.
 */
public final class DebeziumSource implements Source {
  private final Source log;

  private DebeziumSource(Source log) {
    this.log = log;
  }

  /**
   * Starts to describe a source.
   *
   * @param url such as {@code postgresql://user:password@host:5432/shop?sslmode=verify-full}, or
   *     one that begins with {@code mysql://} or {@code mariadb://}
   */
  public static Builder builder(String url) {
    return new Builder(Addresses.parse(url));
  }

  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return log.check(pipeline, hasStore, stored);
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return log.open(assignments);
  }

  @Override
  public Mono<Set<Table>> tables() {
    return log.tables();
  }

  @Override
  public @Nullable SourceCheckpoints openCheckpoints(String pipeline, boolean hasStore) {
    return log.openCheckpoints(pipeline, hasStore);
  }

  @Override
  public @Nullable SourceDatabase database() {
    return log.database();
  }

  @Override
  public String name() {
    return log.name();
  }

  @Override
  public String describe(String partition, long offset) {
    return log.describe(partition, offset);
  }

  /** Describes a {@link DebeziumSource}. Not thread-safe. */
  public static final class Builder {
    private final Map<String, String> properties = new HashMap<>();
    private Address address;
    private String slot = "cdcsink";
    private @Nullable String publication;
    private Set<String> tables = Set.of();
    private boolean allowsFilteredPublication;
    private boolean stopAtEnd;

    private Builder(Address address) {
      this.address = address;
    }

    /** In place of the URL's, with no percent-encoding. */
    public Builder credentials(String username, String password) {
      address = address.withCredentials(username, password);
      return this;
    }

    /**
     * Trusts only the authorities in this PEM file. Unless the URL has an sslmode, it is then
     * verify-full.
     */
    public Builder caCertificate(Path pem) {
      address = address.withCaCertificate(pem);
      return this;
    }

    /** Like {@link #credentials}, for the URL's user. */
    public Builder password(String password) {
      address = address.withPassword(password);
      return this;
    }

    /** The replication slot, created if missing. Each pipeline needs its own. Default "cdcsink". */
    public Builder slot(String name) {
      slot = plainName("slot", name);
      return this;
    }

    /** The publication, created or extended to hold the tables. Default: the slot's name. */
    public Builder publication(String name) {
      publication = plainName("publication", name);
      return this;
    }

    /**
     * The tables to read, as "schema.name", or as "name" in schema public or in a MySQL URL's
     * database, spelled as the catalog has them and with no quotes. One that is added later gets a
     * snapshot of its own. Default: those of the publication, or if there is none yet, all that
     * have a primary key or another replica identity.
     */
    public Builder tables(String... names) {
      if (names.length == 0 || List.of(names).stream().anyMatch(String::isBlank)) {
        throw new IllegalArgumentException("Name at least one table, and no blank one");
      }
      tables = new TreeSet<>();
      List.of(names).forEach(name -> tables.add(name.contains(".") ? name : qualified(name)));
      return this;
    }

    private String qualified(String table) {
      String within = address instanceof MysqlUrl url ? url.settings().get("database") : "public";
      if (within == null) {
        throw new IllegalArgumentException(
            "Write table %s as DATABASE.%1$s, or put its database in the URL".formatted(table));
      }
      return within + "." + table;
    }

    /**
     * Says that the publication is meant to withhold operations, rows or columns. Snapshots then
     * follow its row filters and column lists too. Default: such a publication stops the pipeline.
     */
    public Builder allowFilteredPublication() {
      allowsFilteredPublication = true;
      return this;
    }

    /**
     * Sets a property of Debezium's connector or its engine.
     *
     * @throws IllegalArgumentException if the guarantees rest on it, or another method sets it
     */
    public Builder property(String name, String value) {
      Settings.checkProperty(name, requireNonNull(value));
      if (address instanceof MysqlUrl) {
        BinlogProperties.check(name, value);
      }
      properties.put(name, value);
      return this;
    }

    /** Ends the run after the snapshot and all that was committed by then. Default: it reads on. */
    public Builder stopAtEnd() {
      stopAtEnd = true;
      return this;
    }

    /** Makes the source, with no I/O. */
    public DebeziumSource build() {
      if (address instanceof MysqlUrl url) {
        if (publication != null || allowsFilteredPublication) {
          throw new IllegalArgumentException("MySQL and MariaDB have no publications");
        }
        return new DebeziumSource(
            new BinlogSource(url, slot, Set.copyOf(tables), Map.copyOf(properties), stopAtEnd));
      }
      return new DebeziumSource(
          new SlotSource(
              new Settings(
                  ((PostgresAddress) address).url(),
                  slot,
                  publication == null ? slot : publication,
                  Set.copyOf(tables),
                  Map.copyOf(properties),
                  allowsFilteredPublication,
                  stopAtEnd)));
    }

    /** Debezium writes these names into SQL unquoted. */
    private static String plainName(String what, String name) {
      if (!name.matches("[a-z_][a-z0-9_]{0,62}")) {
        throw new IllegalArgumentException(
            "A %s's name has 1 to 63 lower-case letters, digits and underscores, and no digit first"
                .formatted(what));
      }
      return name;
    }
  }
}
