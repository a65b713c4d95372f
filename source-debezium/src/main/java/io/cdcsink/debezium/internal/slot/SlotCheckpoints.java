package io.cdcsink.debezium.internal.slot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Coverage.Snapshot;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceCheckpoints;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The slot's checkpoint, for operators' tools. It leaves the slot itself alone, except after a gap.
 */
public final class SlotCheckpoints implements SourceCheckpoints {
  private final Settings settings;
  private final boolean hasStore;
  private final SlotDatabase database;
  private final Slot slot;
  private final SlotOwner owner;

  public SlotCheckpoints(Settings settings, String pipeline, boolean hasStore) {
    this.settings = settings;
    this.hasStore = hasStore;
    database = new SlotDatabase(settings);
    slot = new Slot(database, settings);
    owner = new SlotOwner(database, settings, pipeline, hasStore);
  }

  @Override
  public Map<String, Checkpoint> checkpoints() {
    Map<String, Checkpoint> kept = database.loadCheckpoints();
    owner.requireOwnCheckpoint(kept);
    Checkpoint own = kept.get(settings.slot());
    return own == null ? Map.of() : Map.of(settings.slot(), own);
  }

  @Override
  public void reset(Map<String, Checkpoint> checkpoints) {
    if (hasStore || checkpoints().isEmpty()) {
      return;
    }
    Checkpoint next = checkpoints.get(settings.slot());
    // A save never moves a checkpoint back, and a restored database has lower positions.
    if (next == null
        || next.position().offset()
            < requireNonNull(checkpoints().get(settings.slot())).position().offset()) {
      database.removeCheckpoints();
    }
    if (next != null) {
      database.saveCheckpoint(settings.slot(), next);
    }
  }

  /** A snapshot leaves the slot idle, but holds a lock on each table that it has begun. */
  @Override
  public boolean isBeingRead() {
    return !database
        .texts(
            """
            SELECT '' FROM pg_replication_slots WHERE slot_name = $1::text AND active
            UNION ALL
            SELECT '' FROM pg_locks l JOIN pg_stat_activity a USING (pid)
              JOIN pg_class c ON c.oid = l.relation JOIN pg_namespace n ON n.oid = c.relnamespace
              JOIN pg_publication_tables t ON t.schemaname = n.nspname AND t.tablename = c.relname
            WHERE t.pubname = $2::text AND a.datname = current_database()
              AND a.application_name LIKE 'Debezium%'
            """,
            settings.slot(), settings.publication())
        .isEmpty();
  }

  /**
   * The log cannot be read again, so every table gets a new snapshot. The position stays, or the
   * rows that were deleted since would stay in the copies.
   */
  @Override
  public Map<String, Position> beginnings(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(settings.slot());
    Optional<Long> slotLsn = slot.confirmedLsn();
    if (checkpoint == null || slotLsn.isEmpty()) {
      return Map.of(); // a new slot begins with a snapshot
    }
    if (!settings.takesSnapshots()) {
      throw new SetupException(
          "Only a snapshot can send the tables again, so take snapshot.mode out of the properties.");
    }
    Progress progress = Progress.of(checkpoint.position());
    slot.requireNoGap(slotLsn, progress.lsn());
    Coverage coverage = progress.coverage();
    Map<String, Snapshot> all =
        coverage.tables().stream().collect(toMap(table -> table, table -> Snapshot.AGAIN));
    return Map.of(settings.slot(), progress.with(coverage.needing(all)).position());
  }

  @Override
  public Map<String, Position> ends(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(settings.slot());
    if (checkpoint == null) {
      throw new SetupException(
          "The pipeline has no checkpoint yet. To begin at the end, set the property snapshot.mode to no_data.");
    }
    long end = Math.max(slot.logEnd(), checkpoint.position().offset());
    return Map.of(settings.slot(), Progress.of(checkpoint.position()).at(end).position());
  }

  @Override
  public Set<String> gaps(Map<String, Checkpoint> current) {
    Checkpoint checkpoint = current.get(settings.slot());
    return checkpoint != null && slot.hasGap(checkpoint.position().offset())
        ? Set.of(settings.slot())
        : Set.of();
  }

  @Override
  public Map<String, Position> endsAfterGap(Map<String, Checkpoint> current) {
    Progress before = Progress.of(requireNonNull(current.get(settings.slot())).position());
    return Map.of(settings.slot(), before.at(slot.renew()).position());
  }

  @Override
  public void close() {
    database.close();
  }
}
