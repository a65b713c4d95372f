package io.cdcsink.documents.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.cdcsink.check.Finding;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.postgres.internal.ArrayLiteral;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.OwnSchema;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.postgresql.codec.PostgresqlObjectId;
import io.r2dbc.spi.Parameter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The table cdcsink.document_state. A lock for each pipeline makes its transactions serial. */
public final class PostgresStore implements Store {
  /** A frozen instance must not keep the lock. Every statement is a look-up by the primary key. */
  private static final String SETTINGS =
      "SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL jit = off; SET LOCAL enable_seqscan = off;";

  /** Another instance may be creating it at this moment. */
  private static final String CREATE =
      """
      DO $$ BEGIN
        IF to_regclass('cdcsink.document_state') IS NULL THEN
          CREATE TABLE cdcsink.document_state (
            pipeline text COLLATE "C" NOT NULL,
            key bytea NOT NULL,
            value bytea NOT NULL,
            PRIMARY KEY (pipeline, key));
        END IF;
      EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL;
      END $$
      """;

  private static final String LOCK =
      "SELECT pg_advisory_xact_lock(hashtext('cdcsink.document_state'), hashtext($1))";

  private static final String GET =
      """
      SELECT value FROM (
        SELECT n, value, sum(coalesce(length(value), 0)) OVER (ORDER BY n) - coalesce(length(value), 0) AS before
        FROM unnest($2) WITH ORDINALITY wanted (k, n)
        LEFT JOIN LATERAL (SELECT value FROM cdcsink.document_state WHERE pipeline = $1 AND key = k LIMIT 1) found ON true) sized
      WHERE before < $3 ORDER BY n
      """;

  /** A lateral join keeps the order of its loops, so the limit ends it with no sort. */
  private static final String KEYS =
      """
      SELECT n, key FROM unnest($2, $3) WITH ORDINALITY ranges (low, high, n), LATERAL (
        SELECT key FROM cdcsink.document_state WHERE pipeline = $1 AND key >= low AND key < high
        ORDER BY key LIMIT $4) found
      LIMIT $4
      """;

  private static final String PUT =
      """
      INSERT INTO cdcsink.document_state SELECT $1, * FROM unnest($2, $3)
      ON CONFLICT (pipeline, key) DO UPDATE SET value = excluded.value
      """;

  private static final String REMOVE =
      "DELETE FROM cdcsink.document_state WHERE pipeline = $1 AND key = ANY ($2)";

  private final Endpoint endpoint;
  private final Database database;
  private final String pipeline;

  private PostgresStore(Endpoint endpoint, String pipeline) {
    this.endpoint = endpoint;
    this.pipeline = pipeline;
    database = new Database(endpoint);
  }

  /** Gives each pipeline's store on this server. */
  public static Function<String, Store> at(Endpoint endpoint) {
    return pipeline -> new PostgresStore(endpoint, pipeline);
  }

  @Override
  public Flux<Finding> check() {
    return Flux.usingWhen(
        Mono.just(database),
        open -> OwnSchema.check(open, "cdcsink.document_state"),
        Database::close);
  }

  @Override
  public Mono<Void> open() {
    return database.transact(
        "",
        session -> session.execute("SET TRANSACTION READ WRITE;" + Sql.CREATE_OWN_SCHEMA + CREATE));
  }

  @Override
  public <T> Mono<T> transact(Function<Transaction, T> work) {
    return database.transact(
        SETTINGS,
        session ->
            session
                .execute(LOCK, pipeline)
                .then(
                    Loop.safely(() -> Mono.fromSupplier(() -> work.apply(new Statements(session))))
                        .subscribeOn(Schedulers.boundedElastic())));
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public Mono<Void> close() {
    return database.close();
  }

  @Override
  public String toString() {
    return "the documents' state in " + endpoint;
  }

  private final class Statements implements Transaction {
    private final Session session;

    Statements(Session session) {
      this.session = session;
    }

    @Override
    public List<byte @Nullable []> get(List<String> keys) {
      List<byte @Nullable []> values = new ArrayList<>();
      answer(
              session.query(
                  GET,
                  row -> Optional.ofNullable(row.get(0, byte[].class)),
                  pipeline,
                  keyArray(keys.stream()),
                  READ_BYTES))
          .forEach(value -> values.add(value.orElse(null)));
      return values;
    }

    @Override
    public List<List<String>> keys(List<Range> ranges, int limit) {
      List<List<String>> found = new ArrayList<>();
      ranges.forEach(range -> found.add(new ArrayList<>(2)));
      answer(
              session.query(
                  KEYS,
                  row ->
                      Map.entry(
                          requireNonNull(row.get(0, Long.class)),
                          requireNonNull(row.get(1, byte[].class))),
                  parameters(ranges, limit)))
          .forEach(
              row ->
                  found
                      .get(row.getKey().intValue() - 1)
                      .add(new String(row.getValue(), ISO_8859_1)));
      return found;
    }

    @Override
    public long count(List<Range> ranges, int limit) {
      String count = "SELECT count(*) FROM (" + KEYS + ") counted";
      return answer(
              session.query(
                  count, row -> requireNonNull(row.get(0, Long.class)), parameters(ranges, limit)))
          .get(0);
    }

    private Object[] parameters(List<Range> ranges, int limit) {
      return new Object[] {
        pipeline,
        keyArray(ranges.stream().map(Range::from)),
        keyArray(ranges.stream().map(Range::to)),
        limit
      };
    }

    @Override
    public void write(SortedMap<String, byte @Nullable []> entries) {
      List<String> removed = new ArrayList<>();
      List<String> keys = new ArrayList<>();
      List<byte[]> values = new ArrayList<>();
      entries.forEach(
          (key, value) -> {
            if (value == null) {
              removed.add(key);
            } else {
              keys.add(key);
              values.add(value);
            }
          });
      if (!removed.isEmpty()) {
        answer(session.count(REMOVE, pipeline, keyArray(removed.stream())));
      }
      if (!keys.isEmpty()) {
        answer(session.count(PUT, pipeline, keyArray(keys.stream()), array(values.stream())));
      }
    }
  }

  private static <T> T answer(Mono<T> statement) {
    return requireNonNull(statement.block());
  }

  private static Parameter keyArray(Stream<String> keys) {
    return array(keys.map(key -> key.getBytes(ISO_8859_1)));
  }

  private static Parameter array(Stream<byte[]> items) {
    var array = new ArrayLiteral(PostgresqlObjectId.BYTEA_ARRAY, 1 << 10);
    items.forEach(item -> array.add("\\x" + HexFormat.of().formatHex(item)));
    return array.toParameter();
  }
}
