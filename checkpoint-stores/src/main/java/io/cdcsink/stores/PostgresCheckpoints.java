package io.cdcsink.stores;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Readable;
import java.util.Map;
import reactor.core.publisher.Mono;

/**
 * Keeps checkpoints in the table cdcsink.checkpoints, which it creates if that is missing. Needs
 * r2dbc-postgresql and r2dbc-pool, which the module sink-postgres brings. Thread-safe.
 */
public final class PostgresCheckpoints implements CheckpointStore {
  /**
   * IF NOT EXISTS would need the right to create even when there is nothing to do. A sink or
   * another instance may be creating the same things at this moment.
   */
  private static final String PREPARE =
      """
      SET TRANSACTION READ WRITE;
      DO $$ BEGIN
        BEGIN
          IF to_regnamespace('cdcsink') IS NULL THEN CREATE SCHEMA cdcsink; END IF;
        EXCEPTION WHEN duplicate_schema OR unique_violation THEN NULL;
        END;
        BEGIN
          IF to_regclass('cdcsink.checkpoints') IS NULL THEN
            CREATE TABLE cdcsink.checkpoints (
              pipeline text NOT NULL,
              partition text NOT NULL,
              position bigint NOT NULL,
              checkpoint text NOT NULL,
              PRIMARY KEY (pipeline, partition));
          END IF;
        EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN NULL;
        END;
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

  private static final String CLEAR = "DELETE FROM cdcsink.checkpoints WHERE pipeline = $1";

  private final Transactions transactions;

  private PostgresCheckpoints(Transactions transactions) {
    this.transactions = transactions;
  }

  /**
   * For {@code postgresql://user:password@host:port/database}, with parameters such as {@code
   * sslmode} and {@code sslrootcert}. Does no I/O.
   *
   * @throws IllegalArgumentException if the URL is malformed
   */
  public static PostgresCheckpoints of(String url) {
    PostgresAddress address = PostgresAddress.parse(url);
    return new PostgresCheckpoints(new Transactions(address.toString(), address::connections));
  }

  /** Takes up to two connections from the factory. A pool of yours is never closed. */
  public static PostgresCheckpoints of(ConnectionFactory connections) {
    return new PostgresCheckpoints(new Transactions("PostgreSQL", () -> connections));
  }

  /** Saving nothing shows that the permissions are there. */
  @Override
  public Mono<Void> open() {
    return transactions
        .open()
        .then(transactions.run(sql -> sql.execute(PREPARE)))
        .then(save("", Map.of()));
  }

  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return transactions.run(
        sql ->
            sql.results(LOAD, pipeline)
                .concatMap(result -> result.map(row -> read(pipeline, row)))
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
    return transactions.run(sql -> save(sql, pipeline, checkpoints));
  }

  private static Mono<Void> save(
      Transactions.Sql sql, String pipeline, Map<String, Checkpoint> checkpoints) {
    return sql.execute(
        SAVE,
        pipeline,
        checkpoints.keySet().toArray(String[]::new),
        checkpoints.values().stream().map(next -> next.position().offset()).toArray(Long[]::new),
        checkpoints.values().stream().map(Checkpoint::toJson).toArray(String[]::new));
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    return transactions.run(
        sql -> sql.execute(CLEAR, pipeline).then(save(sql, pipeline, checkpoints)));
  }

  @Override
  public Mono<Void> close() {
    return transactions.close();
  }
}
