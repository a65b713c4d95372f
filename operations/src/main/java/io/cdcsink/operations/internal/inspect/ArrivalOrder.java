package io.cdcsink.operations.internal.inspect;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.operations.Progress;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.operations.internal.scratch.Scratch;
import io.cdcsink.operations.internal.scratch.Spool;
import io.cdcsink.operations.internal.scratch.Spool.Spooled;
import io.cdcsink.sink.Guard;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Goes through each key's changes in the order of their arrival. It marks the replayed and the
 * stale ones, and compares the row that arrival order leaves with the right one.
 */
final class ArrivalOrder {
  private static final int EXAMPLES = 10;

  private final Scratch scratch;
  private final Spool spool;
  private final Map<Table, TableCounts> tables;
  private @Nullable KeyHistory current;
  private long done;

  ArrivalOrder(Scratch scratch, Spool spool, Map<Table, TableCounts> tables) {
    this.scratch = scratch;
    this.spool = spool;
    this.tables = tables;
    scratch.update("CREATE TEMP TABLE late (number INTEGER PRIMARY KEY, arrival, newer)");
  }

  void judge(Progress progress) {
    spool.forEach(
        "WHERE key IS NOT NULL ORDER BY tbl, key, number",
        next -> {
          KeyHistory history = current;
          if (history == null || !Spool.isSameRow(history.newest, next.change())) {
            finishKey();
            history = new KeyHistory(requireNonNull(tables.get(next.change().table())), next);
            current = history;
          }
          history.add(next);
          progress.at("ordering changes", ++done);
        });
    finishKey();
  }

  private void finishKey() {
    if (current != null) {
      current.finish();
    }
  }

  List<StreamSummary.StaleChange> staleExamples() {
    return scratch.list(
        "SELECT position, tbl, key, version, newer FROM late JOIN changes USING (number) WHERE arrival = 'STALE' ORDER BY number LIMIT "
            + EXAMPLES,
        row ->
            new StreamSummary.StaleChange(
                row.getString(1),
                spool.tables().get(row.getInt(2)).toString(),
                row.getString(3),
                Version.decode(row.getString(4)).toString(),
                row.getString(5)));
  }

  private final class KeyHistory {
    private final TableCounts counts;
    private final long first;
    private Change newest;
    private long last;
    private @Nullable Row right;
    private @Nullable Row byArrival;

    KeyHistory(TableCounts counts, Spooled first) {
      this.counts = counts;
      this.first = first.number();
      newest = first.change();
    }

    void add(Spooled next) {
      Change change = next.change();
      Guard floor = counts.floorBefore(next.number());
      Guard newer = Guard.of(newest).refuses(change) ? Guard.of(newest) : floor;
      if (newer != null && newer.refuses(change)) {
        counts.stale++;
        mark(next, "STALE", newer.version());
      } else if (next.number() != first && change.version().equals(newest.version())) {
        counts.replayed++;
        mark(next, "REPLAYED", newest.version());
      } else {
        newest = change;
        right = after(change, right);
      }
      byArrival = after(change, byArrival);
      last = next.number();
    }

    private void mark(Spooled change, String arrival, Version newer) {
      scratch.update(
          "INSERT INTO late VALUES (?, ?, ?)", change.number(), arrival, newer.toString());
    }

    private static @Nullable Row after(Change change, @Nullable Row before) {
      return change.isPartial() && before != null
          ? change.row().mergedOver(before)
          : change.after();
    }

    void finish() {
      Row expected = spool.isTruncated(newest) ? null : right;
      Row actual = last < counts.lastTruncate ? null : byArrival;
      counts.rows += expected == null ? 0 : 1;
      if (expected == null) {
        counts.resurrected += actual == null ? 0 : 1;
      } else if (actual == null) {
        counts.lost++;
      } else if (!Arrays.equals(expected.toJson(), actual.toJson()) && !expected.equals(actual)) {
        counts.rolledBack++;
      }
    }
  }
}
