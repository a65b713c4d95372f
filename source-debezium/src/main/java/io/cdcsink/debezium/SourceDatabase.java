package io.cdcsink.debezium;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.stores.PostgresCheckpoints;
import io.r2dbc.spi.Readable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Our own work in the source database, beside Debezium's. It blocks, and its errors are
 * CdcExceptions. Thread-safe.
 */
final class SourceDatabase implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Settings settings;
  private final Database database;
  private volatile @Nullable CheckpointStore checkpoints;

  SourceDatabase(Settings settings) {
    this.settings = settings;
    database = new Database(settings.address());
  }

  /** Several statements make one transaction. */
  void execute(String sql) {
    database.transact("", session -> session.execute(sql)).block(TIMEOUT);
  }

  String text(String sql) {
    return query(sql, row -> requireNonNull(row.get(0, String.class))).get(0);
  }

  <T> List<T> query(String sql, Function<Readable, T> mapping, Object... parameters) {
    return requireNonNull(
        database.transact("", session -> session.query(sql, mapping, parameters)).block(TIMEOUT));
  }

  /**
   * The checkpoint of a pipeline that has no store. The slot alone cannot say whether the snapshot
   * was finished, for which sinks, or that it has been dropped.
   */
  @Nullable Checkpoint loadCheckpoint() {
    CheckpointStore store = checkpoints;
    if (store == null) {
      store = PostgresCheckpoints.of(settings.address().connections());
      checkpoints = store;
    }
    return requireNonNull(store.open().then(store.load(owner())).block(TIMEOUT))
        .get(settings.slot());
  }

  void saveCheckpoint(Checkpoint checkpoint) {
    requireNonNull(checkpoints).save(owner(), Map.of(settings.slot(), checkpoint)).block(TIMEOUT);
  }

  private String owner() {
    return "slot:" + settings.slot();
  }

  @Override
  public void close() {
    CheckpointStore store = checkpoints;
    database.close().and(store == null ? Mono.empty() : store.close()).block(TIMEOUT);
  }
}
