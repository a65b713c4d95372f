package io.cdcsink.stores;

import static java.util.Objects.requireNonNull;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.OwnSchema;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Readable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps checkpoints in the table cdcsink.checkpoints, which it creates if that is missing. Needs
 * the module postgres-client, which sink-postgres brings. Thread-safe.
 */
public final class PostgresCheckpoints implements CheckpointStore {
  /** The engine gives up sooner, and a frozen instance must not keep its locks. */
  private static final String LIMITS =
      """
      SET LOCAL statement_timeout = '10s';
      SET LOCAL idle_in_transaction_session_timeout = '10s';
      """;

  /** Another instance may be creating it at this moment. */
  private static final String CREATE_TABLE =
      """
      DO $$ BEGIN
        IF to_regclass('cdcsink.checkpoints') IS NULL THEN
          CREATE TABLE cdcsink.checkpoints (
            pipeline text NOT NULL,
            partition text NOT NULL,
            position bigint NOT NULL,
            checkpoint text NOT NULL,
            PRIMARY KEY (pipeline, partition));
        END IF;
      EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL;
      END $$
      """;

  private static final String LOAD =
      "SELECT partition, position, checkpoint FROM cdcsink.checkpoints WHERE pipeline = $1";

  /** In order, so that two instances lock the rows in the same one. */
  private static final String SAVE =
      """
      INSERT INTO cdcsink.checkpoints AS stored (pipeline, partition, position, checkpoint)
      SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::text[]) ORDER BY 2
      ON CONFLICT (pipeline, partition) DO UPDATE
        SET position = excluded.position, checkpoint = excluded.checkpoint
        WHERE stored.position <= excluded.position
      """;

  /** A lease is a row with no pipeline, whose position is its end in milliseconds. */
  private static final String LEASE =
      """
      INSERT INTO cdcsink.checkpoints (pipeline, partition, position, checkpoint)
      VALUES ('', $1, extract(epoch FROM now()) * 1000 + $2, 'lease')
      ON CONFLICT (pipeline, partition) DO UPDATE SET position = excluded.position
      """;

  private static final String THE_LEASE =
      " FROM cdcsink.checkpoints WHERE pipeline = '' AND partition = $1";

  private static final String CLEAR = "DELETE FROM cdcsink.checkpoints WHERE pipeline = $1";

  private final Endpoint endpoint;
  private final Database database;

  private PostgresCheckpoints(Endpoint endpoint) {
    this.endpoint = endpoint;
    database = new Database(endpoint);
  }

  /**
   * For {@code postgresql://user:password@host:port/database}, with parameters such as {@code
   * sslmode} and {@code sslrootcert}. Does no I/O.
   *
   * @throws IllegalArgumentException if the URL is malformed
   */
  public static PostgresCheckpoints of(String url) {
    return new PostgresCheckpoints(PostgresUrl.parse(url));
  }

  /** On your r2dbc-postgresql factory or pool, which the store does not close. */
  public static PostgresCheckpoints of(ConnectionFactory connections) {
    return new PostgresCheckpoints(Endpoint.of(connections));
  }

  /** A store that logs in with these, with no percent-encoding, in place of the URL's. */
  public PostgresCheckpoints withCredentials(String username, String password) {
    return new PostgresCheckpoints(endpoint.withCredentials(username, password));
  }

  /**
   * A store that trusts only the authorities in a PEM file. Unless the URL has an sslmode, it is
   * then verify-full.
   */
  public PostgresCheckpoints withCaCertificate(Path pem) {
    return new PostgresCheckpoints(endpoint.withCaCertificate(pem));
  }

  /** Like {@link #withCredentials}, for the URL's user. */
  public PostgresCheckpoints withPassword(String password) {
    return new PostgresCheckpoints(endpoint.withPassword(password));
  }

  @Override
  public Flux<Finding> check() {
    return OwnSchema.check(database, "cdcsink.checkpoints");
  }

  /** Creates nothing. */
  @Override
  public Mono<Map<String, Checkpoint>> peek(String pipeline) {
    Mono<Long> tables =
        transact(
            session ->
                session.count("SELECT WHERE to_regclass('cdcsink.checkpoints') IS NOT NULL"));
    return Mono.usingWhen(
        Mono.just(this),
        store ->
            tables.flatMap(
                found -> found == 0 ? Mono.just(Map.<String, Checkpoint>of()) : load(pipeline)),
        store -> close());
  }

  /** Saving nothing shows that the permissions are there. */
  @Override
  public Mono<Void> open() {
    return transact(
            session ->
                session.execute(
                    "SET TRANSACTION READ WRITE;" + Sql.CREATE_OWN_SCHEMA + CREATE_TABLE))
        .then(save("", Map.of()));
  }

  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return transact(
        session ->
            session
                .query(LOAD, row -> read(pipeline, row), pipeline)
                .flatMapIterable(rows -> rows)
                .collectMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Map.Entry<String, Checkpoint> read(String pipeline, Readable row) {
    String partition = requireNonNull(row.get("partition", String.class));
    String where = "of %s for pipeline %s in cdcsink.checkpoints".formatted(partition, pipeline);
    Checkpoint checkpoint =
        Checkpoint.fromJson(requireNonNull(row.get("checkpoint", String.class)), where);
    if (checkpoint.position().offset() != requireNonNull(row.get("position", Long.class))) {
      throw new SetupException(
          "The checkpoint %s is damaged: its offset is not its row's position. Restore it, or remove it to read from the start."
              .formatted(where));
    }
    return Map.entry(partition, checkpoint);
  }

  @Override
  public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
    return transact(session -> save(session, pipeline, checkpoints));
  }

  private static Mono<Void> save(
      Session session, String pipeline, Map<String, Checkpoint> checkpoints) {
    return session.execute(
        SAVE,
        pipeline,
        checkpoints.keySet().toArray(String[]::new),
        checkpoints.values().stream().map(next -> next.position().offset()).toArray(Long[]::new),
        checkpoints.values().stream().map(Checkpoint::toJson).toArray(String[]::new));
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    return transact(
        session -> session.execute(CLEAR, pipeline).then(save(session, pipeline, checkpoints)));
  }

  @Override
  public Mono<Void> lease(String pipeline, Duration term) {
    return transact(
        session ->
            term.isZero()
                ? session.execute("DELETE" + THE_LEASE, pipeline)
                : session.execute(LEASE, pipeline, term.toMillis()));
  }

  @Override
  public Mono<Boolean> isLeased(String pipeline) {
    return transact(
            session ->
                session.count(
                    "SELECT" + THE_LEASE + " AND position > extract(epoch FROM now()) * 1000",
                    pipeline))
        .map(rows -> rows > 0);
  }

  /** A run that shares the store connects again. */
  @Override
  public Mono<Void> close() {
    return database.close();
  }

  private <T> Mono<T> transact(Function<Session, Mono<T>> work) {
    return database.transact(LIMITS, work);
  }
}
