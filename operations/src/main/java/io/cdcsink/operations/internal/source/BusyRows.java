package io.cdcsink.operations.internal.source;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Mends rows that never rest. Such a row cannot be written whole, and the stream's partial changes
 * never carry its large columns. But a column that is the same in a read before the copy's guard
 * and in a read after it had that value at the guard, so it can be merged in under the guard's
 * version.
 *
 * @param readUpTo above every change that the earlier read shows
 */
record BusyRows(SourceSession session, SourceTable table, OpenCopy copy, Version readUpTo) {
  private static final int ATTEMPTS = 50;
  private static final Duration STREAM_WAIT = Duration.ofSeconds(2);
  private static final Duration POLL = Duration.ofMillis(50);

  /**
   * Takes the rows of the earlier read. Those that the stream is slow to reach stay as they are.
   */
  void mend(List<Change> earlier) {
    long deadline = System.nanoTime() + (session.isRunning() ? STREAM_WAIT.toNanos() : 0);
    for (Change row : earlier) {
      Change shaped = session.shape(copy, row).change();
      while (shaped != null
          && shaped.after() != null
          && !mend(shaped)
          && System.nanoTime() - deadline < 0) {
        Pace.pause(POLL);
      }
    }
  }

  /** False if the stream has yet to pass the earlier read. */
  private boolean mend(Change before) {
    Copy.Found found = copy.read(List.of(before)).get(0).orElse(null);
    if (found == null || found.differing().isEmpty()) {
      return true;
    }
    Guard guard = found.guard();
    if (guard == null || !guard.refuses(before.toBuilder().version(readUpTo).build())) {
      return false;
    }
    Set<String> quiet = ExactRows.sameColumns(before.row(), rowNow(before));
    List<String> wrong = found.differing().stream().filter(quiet::contains).toList();
    if (!wrong.isEmpty()) {
      merge(before.toBuilder().operation(Operation.UPDATE).build(), wrong, guard);
    }
    return true;
  }

  /**
   * The stream moves the guard faster than the source can be read, so a refused merge goes out
   * again at once under the newer guard, and the source is checked afterwards.
   */
  private void merge(Change before, List<String> wrong, Guard first) {
    Row source = before.row();
    Guard guard = first;
    for (int attempt = 0; attempt < ATTEMPTS && !guard.deleted(); attempt++) {
      Set<String> others = new HashSet<>(source.columns());
      others.removeAll(wrong);
      others.removeAll(before.key().columns().columns());
      Row part =
          source.select(
              source.columns().stream().filter(column -> !others.contains(column)).toList());
      Change merge =
          before.toBuilder()
              .version(guard.version())
              .sourceTime(guard.sourceTime())
              .after(part, others)
              .build();
      if (copy.write(List.of(merge)).get(0) instanceof Outcome.Stale stale) {
        guard = stale.guard();
        continue;
      }
      Row now = rowNow(before);
      if (now.columns().isEmpty() || ExactRows.sameColumns(source, now).containsAll(wrong)) {
        return;
      }
      source = now;
    }
  }

  /** As the sink would get it; empty if the row is gone. */
  private Row rowNow(Change before) {
    return table.lookUp(List.of(before.key())).page().rows().stream()
        .findFirst()
        .map(row -> session.shape(copy, row).change())
        .map(Change::after)
        .orElse(Row.empty());
  }
}
