package io.cdcsink.debezium.internal.reader;

import io.cdcsink.debezium.internal.catalog.Captured;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.engine.LaterDeletes;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.OpenWriters;
import io.cdcsink.debezium.internal.slot.Progress;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses a run's next {@link ReadPhase}, and does the waiting and marking that come before it. */
final class PhasePlanner {
  private final Settings settings;
  private final SlotDatabase database;
  private final Slot slot;
  private final BooleanSupplier closed;
  private volatile @Nullable LaterDeletes lookedAhead;
  private volatile long end = Long.MAX_VALUE;

  PhasePlanner(Settings settings, SlotDatabase database, BooleanSupplier closed) {
    this.settings = settings;
    this.database = database;
    this.closed = closed;
    slot = new Slot(database, settings);
  }

  /** Where in the log a bounded run ends. */
  long end() {
    return end;
  }

  /** It blocks, and what it gives starts the phase at once. {@code from} is the checkpoint. */
  Supplier<ReadPhase> next(
      List<Captured> tables, Coverage coverage, @Nullable Progress from, boolean slotExists) {
    if (from == null || (coverage.caughtUp() && !coverage.due().isEmpty())) {
      return snapshot(tables, coverage.beforeSnapshots(slotExists), from, slotExists);
    }
    Progress start = from.with(coverage);
    if (!coverage.due().isEmpty() || !coverage.replayed().isEmpty()) {
      return catchUp(tables, start);
    }
    if (settings.stopAtEnd() && end == Long.MAX_VALUE) {
      end = slot.markEnd();
    }
    return () -> ReadPhase.stream(settings, tables, start);
  }

  private Supplier<ReadPhase> snapshot(
      List<Captured> all, Coverage coverage, @Nullable Progress from, boolean slotExists) {
    // With none due, the engine only creates the slot.
    List<Captured> tables =
        all.stream()
            .filter(table -> coverage.due().isEmpty() || coverage.due().containsKey(table.name()))
            .toList();
    // A new slot waits for them by itself.
    if (slotExists && settings.takesSnapshots()) {
      OpenWriters.await(database, tables, closed);
    }
    end = Long.MAX_VALUE;
    return () ->
        ReadPhase.snapshot(
            settings,
            tables,
            coverage,
            () -> from == null ? slot.confirmedLsn().orElseThrow() : from.lsn());
  }

  private Supplier<ReadPhase> catchUp(List<Captured> tables, Progress from) {
    LaterDeletes found = lookedAhead;
    LaterDeletes deletes =
        found != null && found.isComplete() && found.serves(from)
            ? found
            : new LaterDeletes(from, slot.markEnd());
    lookedAhead = deletes.isComplete() ? null : deletes;
    return () -> ReadPhase.catchUp(settings, tables, from, deletes);
  }
}
