package io.cdcsink.postgres.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.source.internal.paging.TableReader;
import io.cdcsink.postgres.source.internal.table.Layout;
import io.cdcsink.postgres.source.internal.table.Settings;
import io.cdcsink.postgres.source.internal.table.SourceTable;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceReader;
import io.cdcsink.source.database.SourceDatabase;
import io.r2dbc.spi.ConnectionFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Polls one PostgreSQL table. No row is skipped when many share a time, or when a transaction
 * commits after later ones have been read.
 *
 * <pre>{@code
 * var source = PostgresSource.builder(url).table("orders").byUpdatedAt("updated_at").build();
 * }</pre>
 *
 * <p>The cursor is kept in the pipeline's checkpoint store; without a store each run starts from
 * the top. It only reads, and must read the primary. Immutable.
 */
public final class PostgresSource implements Source {
  private final Settings settings;

  private PostgresSource(Settings settings) {
    this.settings = settings;
  }

  /**
   * Begins a source with connections of its own.
   *
   * @param url such as {@code postgresql://user:password@host:5432/shop?sslmode=verify-full}
   */
  public static Builder builder(String url) {
    return new Builder(PostgresUrl.parse(url));
  }

  /** Begins a source on your r2dbc-postgresql factory or pool, which the source does not close. */
  public static Builder builder(ConnectionFactory connections) {
    return new Builder(Endpoint.of(connections));
  }

  @Override
  public boolean keepsCheckpoints() {
    return false;
  }

  /** Refuses to connect, since only a change log can order the database's rows among changes. */
  @Override
  public SourceDatabase database() {
    return () -> {
      throw new SetupException(
          "A polling source's versions are not log positions, so rows that are read beside it cannot"
              + " be ordered. To poll every row again, run: cdcsink checkpoints reset FILE --to beginning");
    };
  }

  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return TableReader.pollOnce(settings).thenMany(Flux.empty());
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new TableReader(settings, assignments);
  }

  /** The polled table, unless its rows describe changes to others. */
  @Override
  public Mono<Set<Table>> tables() {
    if (!(settings.layout() instanceof Layout.Rows)) {
      return Mono.empty();
    }
    return Mono.usingWhen(
        Mono.fromSupplier(() -> new Database(settings.endpoint())),
        database -> database.transact("", this::readTable),
        Database::close);
  }

  private Mono<Set<Table>> readTable(Session session) {
    return SourceTable.describe(session, settings.table())
        .zipWhen(
            table ->
                session.query("SELECT current_database()::text db", row -> Sql.text(row, "db")),
            (table, db) -> Set.of(new Table("", db.get(0), table.schema(), table.name())));
  }

  /** The table's name. */
  @Override
  public String name() {
    return settings.table();
  }

  /** Describes a {@link PostgresSource}. Names are exact, in case too. Not thread-safe. */
  public static final class Builder {
    private static final int MAX_PAGE_SIZE = 100_000;

    private Endpoint endpoint;
    private @Nullable String table;
    private @Nullable String idColumn;
    private @Nullable String updatedColumn;
    private @Nullable String timeColumn;
    private Layout.@Nullable Changes changes;
    private Layout.@Nullable Payload payload;
    private @Nullable Duration clockTolerance;
    private int pageSize = 1_000;
    private Duration interval = Duration.ofSeconds(1);
    private Duration warnAfter = Duration.ofSeconds(30);
    private boolean stopAtEnd;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** In place of the URL's, with no percent-encoding. Not for a ConnectionFactory. */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.withCredentials(username, password);
      return this;
    }

    /**
     * Trusts only the authorities in this PEM file. Unless the URL has an sslmode, it is then
     * verify-full. Not for a ConnectionFactory.
     */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    /** Like {@link #credentials}, for the URL's user. */
    public Builder password(String password) {
      endpoint = endpoint.withPassword(password);
      return this;
    }

    /** As "schema.name", or as "name" on the search path. Required. */
    public Builder table(String name) {
      table = Arguments.text("The table's name", name);
      return this;
    }

    /**
     * Reads a table that is only added to, in the order of a column that a sequence fills. Each row
     * is an insert into that table, unless {@link #changeColumns} or {@link #payloadColumn} is set.
     */
    public Builder byId(String column) {
      idColumn = requireNonNull(column);
      return this;
    }

    /**
     * Reads a row again whenever this timestamp changes, which every insert and update must set.
     * Deletes are not seen.
     */
    public Builder byUpdatedAt(String column) {
      updatedColumn = requireNonNull(column);
      return this;
    }

    /**
     * By id: each row describes a change to another table, as a trigger writes it. These are the
     * names of the columns that hold that table's name, the operation and the two rows as JSON.
     * Declare each table's key in the pipeline.
     */
    public Builder changeColumns(String table, String operation, String before, String after) {
      changes = new Layout.Changes(table, operation, before, after);
      return this;
    }

    /** By id: this column holds a whole record, which the pipeline's format reads. */
    public Builder payloadColumn(String column) {
      payload = new Layout.Payload(column);
      return this;
    }

    /** By id: the timestamp that is each change's source time, for lag and epochs. Default none. */
    public Builder timeColumn(String column) {
      timeColumn = requireNonNull(column);
      return this;
    }

    /**
     * By updated_at: how long before its transaction began a row's time may lie, as when it is
     * rounded or comes from the application's clock. More costs no latency. Default 10 s.
     */
    public Builder clockTolerance(Duration tolerance) {
      if (tolerance.isNegative() || tolerance.toDays() >= 365) {
        throw new IllegalArgumentException("The clock tolerance must be from 0 to a year");
      }
      clockTolerance = tolerance;
      return this;
    }

    /** The most rows in one query's answer, which also ends at 8 MiB. Default 1,000. */
    public Builder pageSize(int rows) {
      pageSize = Arguments.between("The page size", rows, 1, MAX_PAGE_SIZE);
      return this;
    }

    /** The wait after a poll that caught up. Default 1 s. */
    public Builder interval(Duration interval) {
      this.interval = Arguments.duration("The polling interval", interval);
      return this;
    }

    /** Ends the run once it has read what was there at its start. Default: it polls on. */
    public Builder stopAtEnd() {
      stopAtEnd = true;
      return this;
    }

    Builder warnAfter(Duration warnAfter) {
      this.warnAfter = warnAfter;
      return this;
    }

    /**
     * Does no I/O.
     *
     * @throws IllegalArgumentException if a setting is missing, or does not go with another
     */
    public PostgresSource build() {
      String problem = problem();
      if (problem != null) {
        throw new IllegalArgumentException(problem);
      }
      boolean byId = idColumn != null;
      return new PostgresSource(
          new Settings(
              endpoint,
              requireNonNull(table),
              byId,
              requireNonNull(byId ? idColumn : updatedColumn),
              byId ? timeColumn : updatedColumn,
              payload != null ? payload : changes != null ? changes : new Layout.Rows(),
              requireNonNullElse(clockTolerance, Duration.ofSeconds(10)),
              pageSize,
              interval,
              warnAfter,
              stopAtEnd));
    }

    private @Nullable String problem() {
      boolean byId = idColumn != null;
      if (table == null) {
        return "Name the table to poll";
      } else if (byId == (updatedColumn != null)) {
        return "Set exactly one of byId and byUpdatedAt";
      } else if (!byId && (changes != null || payload != null || timeColumn != null)) {
        return "changeColumns, payloadColumn and timeColumn go with byId";
      } else if (byId && clockTolerance != null) {
        return "clockTolerance goes with byUpdatedAt";
      } else if (payload != null && (changes != null || timeColumn != null)) {
        return "A payloadColumn holds the whole record, so it takes no changeColumns or timeColumn";
      }
      return null;
    }
  }
}
