package io.cdcsink.internal.database;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.migration.MaskedColumns;
import io.cdcsink.source.database.StreamedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The newest rows of one table that have been seen, a bounded number. */
final class TableSample {
  private static final int MAX_ROWS = 200;

  private final @Nullable Instant epoch;
  private final TreeSet<Sized> rows;
  private long bytes;

  private record Sized(Change change, int bytes) {}

  TableSample(@Nullable Instant epoch) {
    this.epoch = epoch;
    rows =
        new TreeSet<>(
            Comparator.comparing((Sized row) -> isInEpoch(row.change))
                .thenComparing(row -> row.change.version())
                .thenComparing(row -> row.change.key().id()));
  }

  private boolean isInEpoch(Change change) {
    Instant time = change.sourceTime();
    return epoch == null || (time != null && !time.isBefore(epoch));
  }

  void add(Change change, int size, long maxBytes) {
    if (rows.add(new Sized(change, size))) {
      bytes += size;
    }
    while (rows.size() > MAX_ROWS || (bytes > maxBytes && rows.size() > 1)) {
      bytes -= requireNonNull(rows.pollFirst()).bytes;
    }
  }

  StreamedTable.Shown shown() {
    Change newest = rows.last().change;
    Set<String> columns = columnsOf(newest);
    Set<Key> keys = new HashSet<>();
    List<Change> samples = new ArrayList<>();
    for (Sized row : rows.descendingSet()) {
      try {
        if (columnsOf(row.change).equals(columns)
            && (row.change.key().isNone() || keys.add(row.change.key()))) {
          samples.add(row.change);
        }
      } catch (BadChangeException undecodable) {
        // The run reports this record when it reaches it.
      }
    }
    return new StreamedTable.Shown(
        columns,
        MaskedColumns.in(samples.stream().map(Change::row).toList()),
        !newest.row().schema().isConnectWithoutSchema(),
        isInEpoch(newest) ? newest.version() : null,
        samples);
  }

  private static Set<String> columnsOf(Change change) {
    Set<String> columns = new HashSet<>(change.row().columns());
    columns.addAll(change.missingColumns());
    return columns;
  }
}
