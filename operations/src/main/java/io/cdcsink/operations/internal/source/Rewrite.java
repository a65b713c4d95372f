package io.cdcsink.operations.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.scratch.Batches;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.database.RowPage;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes some keys' rows to one sink as the source database has them now. A key that a guard
 * refuses, or whose row changes while it is read, is read again under a new version: the change
 * that came first may have been partial, and so may have left a wrong column.
 */
public final class Rewrite {
  private static final int ATTEMPTS = 8;

  private static final Duration PAUSE = Duration.ofMillis(10);

  private final SourceSession session;
  private final SourceTable table;
  private final OpenCopy copy;
  private final Map<Change, CdcException> failed = new LinkedHashMap<>();
  private long written;
  private long busy;

  private Rewrite(SourceSession session, SourceTable table, OpenCopy copy) {
    this.session = session;
    this.table = table;
    this.copy = copy;
  }

  /** Blocks. The rows give their keys, and their sizes bound each look-up. */
  public static Rewrite of(
      SourceSession session, SourceTable table, OpenCopy copy, Collection<Change> rows) {
    var rewrite = new Rewrite(session, table, copy);
    try (var batches = new Batches<Change>(rewrite::write)) {
      rows.forEach(row -> batches.add(row, row.row().toJson().length));
    }
    return rewrite;
  }

  public long written() {
    return written;
  }

  /** The rows that changed during every attempt, and that the stream is therefore bringing. */
  public long busy() {
    return busy;
  }

  public Map<Change, CdcException> failed() {
    return failed;
  }

  private void write(List<Change> asked) {
    List<Change> left = asked;
    ExactRows first = null;
    Collection<Guard> refusing = List.of();
    for (int attempt = 0; attempt < ATTEMPTS && !left.isEmpty(); attempt++) {
      Pace.pause(PAUSE.multipliedBy(attempt));
      ExactRows rows = ExactRows.lookUp(table, left.stream().map(Change::key).toList());
      first = first == null ? rows : first;
      refusing.forEach(guard -> requireNotAhead(guard, rows.page()));
      WriteResult result = requireNonNull(WriteResult.of(session, copy, rows.exact()).block());
      written += result.written().size();
      failed.putAll(result.failed());
      refusing = result.refused().values();
      left = Stream.concat(rows.changing().stream(), result.refused().keySet().stream()).toList();
    }
    busy += left.size();
    if (first != null && !left.isEmpty() && copy.isReadable()) {
      Set<Key> keys = left.stream().map(Change::key).collect(toSet());
      new BusyRows(session, table, copy, first.page().readUpTo())
          .mend(first.page().rows().stream().filter(row -> keys.contains(row.key())).toList());
    }
  }

  private void requireNotAhead(Guard guard, RowPage later) {
    if (isAhead(guard, later) && session.pipeline().isSecondStage()) {
      throw new SetupException(
          "Sink %s has newer documents in %s than the documents' state. Check documentState, or start the pipeline, which refills the state."
              .formatted(copy.name(), table.table()));
    } else if (isAhead(guard, later)) {
      throw new SetupException(
          ("Sink %s has version %s in %s, and the source database's log ends at %s. If the database was restored,"
                  + " declare a new epoch (epochs in YAML, or newEpochAt). Otherwise check the database's URL.")
              .formatted(copy.name(), guard.version(), table.table(), later.readUpTo()));
    }
  }

  /** Whether a guard that was there before a read cannot have come from the database's log. */
  public static boolean isAhead(Guard guard, RowPage later) {
    return !guard.version().isComparableTo(later.readUpTo())
        || guard.version().compareTo(later.readUpTo()) > 0;
  }
}
