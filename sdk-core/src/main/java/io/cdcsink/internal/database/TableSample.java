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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The newest rows of one table that have been seen, a bounded number. */
final class TableSample {
  private static final int MAX_ROWS = 200;

  private final @Nullable Instant epoch;
  private final TreeSet<Sized> rows;
  private long bytes;

  /** By column. With no schema, only a value shows a mask, and only a long value shows a cut. */
  private final Map<String, Sized> newestWithValue = new HashMap<>();

  private final Map<String, Longest> longest = new HashMap<>();
  private final Comparator<Sized> byAge =
      Comparator.comparing((Sized row) -> isInEpoch(row.change))
          .thenComparing(row -> row.change.version())
          .thenComparing(row -> row.change.key().id());

  private record Longest(Sized row, int length) {}

  private record Sized(Change change, int bytes) {}

  TableSample(@Nullable Instant epoch) {
    this.epoch = epoch;
    rows = new TreeSet<>(byAge);
  }

  private boolean isInEpoch(Change change) {
    Instant time = change.sourceTime();
    return epoch == null || (time != null && !time.isBefore(epoch));
  }

  void add(Change change, int size, long maxBytes) {
    var row = new Sized(change, size);
    if (rows.add(row)) {
      bytes += size;
    }
    try {
      if (change.row().schema().isConnectWithoutSchema()) {
        columnsOf(change).forEach(column -> noteValue(row, column));
      }
    } catch (BadChangeException undecodable) {
      // The run reports this record when it reaches it.
    }
    while (rows.size() > MAX_ROWS || (bytes > maxBytes && rows.size() > 1)) {
      bytes -= requireNonNull(rows.pollFirst()).bytes;
    }
  }

  private void noteValue(Sized row, String column) {
    if (MaskedColumns.hasValue(row.change, column)) {
      newestWithValue.merge(column, row, BinaryOperator.maxBy(byAge));
    }
    if (row.change.row().get(column) instanceof String text) {
      longest.merge(
          column,
          new Longest(row, text.length()),
          (kept, next) -> kept.length > next.length ? kept : next);
    }
  }

  /** {@code remembered} is what the checkpoints know of the table, from earlier rows. */
  StreamedTable.Shown shown(StreamedTable.@Nullable Shown remembered) {
    Change newest = rows.last().change;
    Set<String> columns = columnsOf(newest);
    Set<Key> keys = new HashSet<>();
    List<Change> samples = new ArrayList<>();
    List<Change> readable = new ArrayList<>();
    var all = new TreeSet<>(rows);
    all.addAll(newestWithValue.values());
    longest.values().forEach(each -> all.add(each.row));
    for (Sized row : all.descendingSet()) {
      try {
        boolean hasSameColumns = columnsOf(row.change).equals(columns);
        readable.add(row.change);
        if (hasSameColumns && (row.change.key().isNone() || keys.add(row.change.key()))) {
          samples.add(row.change);
        }
      } catch (BadChangeException undecodable) {
        // The run reports this record when it reaches it.
      }
    }
    Set<String> masked = MaskedColumns.in(readable);
    if (remembered != null && newest.row().schema().isConnectWithoutSchema()) {
      masked.removeIf(
          column ->
              !newestWithValue.containsKey(column)
                  && remembered.columns().contains(column)
                  && !remembered.masked().contains(column));
    }
    return new StreamedTable.Shown(
        columns,
        masked,
        !newest.row().schema().isConnectWithoutSchema(),
        isInEpoch(newest) ? newest.version() : null,
        samples,
        Map.of(),
        row -> Map.of());
  }

  private static Set<String> columnsOf(Change change) {
    Set<String> columns = new HashSet<>(change.row().columns());
    columns.addAll(change.missingColumns());
    return columns;
  }
}
