package io.cdcsink.debezium.internal.slot;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.debezium.internal.catalog.Queries;
import io.cdcsink.debezium.internal.settings.Settings;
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
public final class SlotDatabase implements Queries, AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Settings settings;
  private final Database database;
  private volatile @Nullable CheckpointStore checkpoints;
  private boolean checkpointsAreOpen;

  public SlotDatabase(Settings settings) {
    this.settings = settings;
    database = new Database(settings.address());
  }

  /** Several statements make one transaction. */
  public void execute(String sql) {
    database.transact("", session -> session.execute(sql)).block(TIMEOUT);
  }

  @Override
  public String text(String sql, Object... parameters) {
    return texts(sql, parameters).get(0);
  }

  public List<String> texts(String sql, Object... parameters) {
    return query(sql, row -> requireNonNull(row.get(0, String.class)), parameters);
  }

  public <T> List<T> query(String sql, Function<Readable, T> mapping, Object... parameters) {
    return requireNonNull(
        database.transact("", session -> session.query(sql, mapping, parameters)).block(TIMEOUT));
  }

  /**
   * What a pipeline with no store keeps for this slot. The slot alone cannot say whether the
   * snapshot was finished, for which sinks, or that it has been dropped. Creates nothing.
   */
  public Map<String, Checkpoint> loadCheckpoints() {
    return checkpointTable("true")
        ? requireNonNull(openCheckpoints().load(checkpointName()).block(TIMEOUT))
        : Map.of();
  }

  /** Whether some pipeline with no store has a checkpoint for this slot, as far as we may read. */
  boolean holdsCheckpoint() {
    return checkpointTable(
            "has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')")
        && !texts(
                "SELECT partition FROM cdcsink.checkpoints WHERE pipeline = $1::text",
                checkpointName())
            .isEmpty();
  }

  private boolean checkpointTable(String condition) {
    return !texts(
            """
            SELECT '' FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE nspname = 'cdcsink' AND relname = 'checkpoints' AND\s"""
                + condition)
        .isEmpty();
  }

  /** Creates the table if it is missing. */
  public synchronized CheckpointStore openCheckpoints() {
    CheckpointStore store = checkpoints;
    if (store == null) {
      store = PostgresCheckpoints.of(settings.address().connections());
      checkpoints = store;
    }
    if (!checkpointsAreOpen) {
      store.open().block(TIMEOUT);
      checkpointsAreOpen = true;
    }
    return store;
  }

  public void saveCheckpoint(String partition, Checkpoint checkpoint) {
    openCheckpoints().save(checkpointName(), Map.of(partition, checkpoint)).block(TIMEOUT);
  }

  void removeCheckpoints() {
    openCheckpoints().reset(checkpointName(), Map.of()).block(TIMEOUT);
  }

  String checkpointName() {
    return "slot:" + settings.slot();
  }

  @Override
  public void close() {
    CheckpointStore store = checkpoints;
    database.close().and(store == null ? Mono.empty() : store.close()).block(TIMEOUT);
  }
}
