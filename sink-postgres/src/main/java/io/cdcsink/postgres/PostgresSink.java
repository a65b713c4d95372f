package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.read.PostgresCopy;
import io.cdcsink.postgres.internal.read.TableMarks;
import io.cdcsink.postgres.internal.read.TableProbe;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.row.Sharing;
import io.cdcsink.postgres.internal.row.SourceColumn;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.OwnTables;
import io.cdcsink.postgres.internal.swap.TableReplacement;
import io.cdcsink.postgres.internal.write.SchemaChanges;
import io.cdcsink.postgres.internal.write.TableWriter;
import io.cdcsink.postgres.internal.write.TargetsCheck;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Replacement;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.r2dbc.spi.ConnectionFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps PostgreSQL tables equal to the source's. Rows and their guards are written in one
 * transaction; the guards are in schema {@code cdcsink}, so the tables need no extra column.
 *
 * <pre>{@code
 * var sink = PostgresSink.builder("postgresql://app:secret@localhost/copy").build();
 * }</pre>
 *
 * <p>By default a change goes to the table of the same name on the search path, a missing table or
 * column stops the pipeline, and tombstones are kept for ever. Thread-safe; for one run at a time.
 */
public final class PostgresSink implements Sink {
  private static final int BATCH_RECORDS = 5_000;

  private final String name;
  private final Endpoint endpoint;
  private final Database database;
  private final Naming target;
  private final Sharing sharing;
  private final SchemaChanges schemaChanges;
  private final boolean sameTypes;
  private final @Nullable Duration retention;
  private volatile @Nullable TableWriter writer;

  private PostgresSink(Builder builder) {
    name = builder.name;
    endpoint = builder.endpoint;
    database = new Database(endpoint);
    target = builder.qualifiedTarget().except(builder.exceptions);
    sharing =
        new Sharing(
            builder.qualifiedTarget(),
            Map.copyOf(builder.exceptions),
            builder.sourceColumn,
            Map.copyOf(builder.sourceColumns));
    schemaChanges =
        new SchemaChanges(
            builder.newColumns == NewColumns.ADD,
            builder.newColumns == NewColumns.IGNORE,
            builder.createTables);
    sameTypes = builder.sameTypes;
    retention = builder.retention;
  }

  private PostgresSink(PostgresSink live, String template) {
    name = live.name;
    endpoint = live.endpoint;
    database = new Database(endpoint);
    target = new Builder(endpoint).target(template).qualifiedTarget();
    sharing = live.sharing;
    schemaChanges = live.schemaChanges;
    sameTypes = live.sameTypes;
    retention = live.retention;
  }

  /**
   * Begins a sink with connections of its own.
   *
   * @param url {@code postgresql://user:password@host:port/database?sslmode=verify-full}, with
   *     reserved characters percent-encoded. It may also begin with {@code postgres:}, {@code
   *     jdbc:postgresql:} or {@code r2dbc:postgresql:}
   * @throws IllegalArgumentException if it is not such a URL
   */
  public static Builder builder(String url) {
    return new Builder(PostgresUrl.parse(url));
  }

  /** Begins a sink on your r2dbc-postgresql factory or pool, which the sink does not close. */
  public static Builder builder(ConnectionFactory connections) {
    return new Builder(Endpoint.of(connections));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean refusesUnknownTypes() {
    return true;
  }

  @Override
  public Map<String, String> settings(Table table) {
    Map<String, String> settings = new HashMap<>(Map.of("target", target.describe(table)));
    if (schemaChanges.ignoresColumns()) {
      settings.put("newColumns: ignore", "");
    }
    SourceColumn source = sharing.sourceColumnOf(table);
    if (source != null) {
      settings.put("sourceColumn", source.name() + " = " + source.valueFor(table));
    }
    return settings;
  }

  @Override
  public Mono<Void> checkSoftDelete(Change change, String column) {
    return database.use(session -> writer().checkSoftDelete(session, change, column));
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return OwnTables.checkGuards(database)
        .concatWith(new TargetsCheck(database, newRouter(), schemaChanges).run(samples));
  }

  @Override
  public Mono<Void> open() {
    return database
        .open(OwnTables::prepareGuards)
        .doOnSuccess(
            opened -> {
              writer = newWriter();
              if (retention != null) {
                database.keepPurging(retention, Guards::purge);
              }
            });
  }

  /** Each batch is planned and committed, which costs as much as hundreds of rows. */
  @Override
  public Delivery defaultDelivery() {
    Delivery usual = Delivery.defaults();
    return usual.withBatch(BATCH_RECORDS, usual.batchBytes());
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return database.use(session -> writer().write(session, batch.changes()));
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return database.use(session -> writer().truncate(session, truncate));
  }

  @Override
  public Copy copy() {
    return new PostgresCopy(database, newRouter(), this::replacement);
  }

  private Replacement replacement(String template) {
    var next = new PostgresSink(this, template);
    return new TableReplacement(database, newRouter(), next, next.newRouter());
  }

  @Override
  public Marks marks() {
    Router router = newRouter();
    return new TableMarks(
        database, router.catalog(), new TableProbe(database, router), () -> writer = newWriter());
  }

  @Override
  public @Nullable Duration retention() {
    return retention;
  }

  @Override
  public Mono<Void> close() {
    return database.close();
  }

  private TableWriter newWriter() {
    return new TableWriter(newRouter(), schemaChanges, retention);
  }

  private Router newRouter() {
    return new Router(target, sharing, new Catalog(!schemaChanges.createsTables()), sameTypes);
  }

  private TableWriter writer() {
    return requireNonNull(writer);
  }

  /** Builds a sink, with no I/O. A bad argument is an IllegalArgumentException. Not thread-safe. */
  public static final class Builder {
    /** Up to the first dot that is not inside a placeholder, and the rest. */
    private static final Pattern QUALIFIED =
        Pattern.compile("((?:\\{\\{|\\{[^{}]*}|[^.{])*+)\\.(.*)", Pattern.DOTALL);

    private final Map<String, Naming> exceptions = new HashMap<>();
    private final Map<String, SourceColumn> sourceColumns = new HashMap<>();
    private @Nullable SourceColumn sourceColumn;
    private Endpoint endpoint;
    private String name = "postgres";
    private Naming schema = (source, key) -> "";
    private @Nullable Naming templateSchema;
    private Naming table = Naming.template("{table}");
    private NewColumns newColumns = NewColumns.STOP;
    private boolean createTables;
    private boolean sameTypes;
    private @Nullable Duration retention;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /** See {@link Sink#name()}. Default "postgres". */
    public Builder name(String name) {
      this.name = Arguments.text("A sink's name", name);
      return this;
    }

    /** In place of the URL's, with no percent-encoding. Not for a ConnectionFactory. */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.withCredentials(username, password);
      return this;
    }

    /** Like {@link #credentials}, for the URL's user. */
    public Builder password(String password) {
      endpoint = endpoint.withPassword(password);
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

    /**
     * Names the target by a {@link Naming#template template}. A dot in the template itself ends the
     * schema, as in "replica.{table}"; what the placeholders give is never split. Names are exact,
     * in case too, and take no quotes. Default "{table}".
     */
    public Builder target(String template) {
      Matcher parts = QUALIFIED.matcher(template);
      if (!parts.matches()) {
        return target(Naming.template(template));
      }
      Naming ownSchema = Naming.template(parts.group(1));
      target(Naming.template(parts.group(2)));
      templateSchema = ownSchema;
      return this;
    }

    /**
     * Like {@link #target(String)}, for one source table: "orders" or "public.orders". With no dot,
     * the target is on the search path.
     */
    public Builder targetFor(String table, String template) {
      exceptions.put(table, new Builder(endpoint).target(template).qualifiedTarget());
      return this;
    }

    /** Gives the target's exact name, dots and all. Its schema comes from {@link #schema}. */
    public Builder target(Naming target) {
      table = requireNonNull(target);
      templateSchema = null;
      return this;
    }

    /** Gives the target's schema, or "" for the search path, which is the default. */
    public Builder schema(Naming schema) {
      this.schema = requireNonNull(schema);
      templateSchema = null;
      return this;
    }

    /** A template's schema is kept apart from {@link #schema}, since the next target drops it. */
    private Naming qualifiedTarget() {
      return Sql.qualified(templateSchema == null ? schema : templateSchema, table);
    }

    /**
     * Writes each row's source table, by its full name, to this column of its target. If a unique
     * key of the target is that column with the source's key, tables whose keys overlap can share
     * the target.
     */
    public Builder sourceColumn(String column) {
      sourceColumn = SourceColumn.of(column);
      return this;
    }

    /** Like {@link #sourceColumn(String)}, with a value such as "{database}". */
    public Builder sourceColumn(String column, String template) {
      sourceColumn = SourceColumn.of(column, template);
      return this;
    }

    /** Like {@link #sourceColumn(String)}, for one source table: "orders" or "public.orders". */
    public Builder sourceColumnFor(String table, String column) {
      sourceColumns.put(table, SourceColumn.of(column));
      return this;
    }

    /** Like {@link #sourceColumn(String, String)}, for one source table. */
    public Builder sourceColumnFor(String table, String column, String template) {
      sourceColumns.put(table, SourceColumn.of(column, template));
      return this;
    }

    /** Default {@link NewColumns#STOP}. */
    public Builder newColumns(NewColumns policy) {
      newColumns = requireNonNull(policy);
      return this;
    }

    /**
     * Creates a missing table from the types in the stream's schemas or declared, with the source's
     * key as its primary key. By default a missing table stops the pipeline.
     */
    public Builder createTables() {
      createTables = true;
      return this;
    }

    /**
     * Declares that the tables have a PostgreSQL source's own definitions, and that its connector's
     * modes are the defaults. The columns then say how to decode a stream without schemas. By
     * default an encoded value of unknown type, such as a decimal in base64, stops the pipeline.
     */
    public Builder sameTypesAsSource() {
      sameTypes = true;
      return this;
    }

    /**
     * Purges tombstones this long after they were written. From then on, a replay of an older
     * change can bring the row back. By default they are kept for ever.
     */
    public Builder tombstoneRetention(Duration retention) {
      this.retention = Arguments.duration("The tombstone retention", retention);
      return this;
    }

    /** Makes the sink. */
    public PostgresSink build() {
      return new PostgresSink(this);
    }
  }
}
