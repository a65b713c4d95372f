package io.cdcsink.operations.internal.inspect;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.sink.Guard;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The counts of one table in an inspection. */
final class TableCounts {
  private final Map<Operation, Long> operations = new EnumMap<>(Operation.class);

  /** By their numbers, the truncates that were newer than all before them. */
  private final NavigableMap<Long, Guard> floors = new TreeMap<>();

  private long keyless;
  long lastTruncate;
  long replayed;
  long stale;
  long rows;
  long rolledBack;
  long resurrected;
  long lost;

  void arrived(Change change, long number) {
    operations.merge(change.operation(), 1L, Long::sum);
    if (change.operation() != Operation.TRUNCATE) {
      keyless += change.key().isNone() ? 1 : 0;
      return;
    }
    lastTruncate = number;
    Guard floor = floorBefore(number);
    if (floor != null && floor.version().equals(change.version())) {
      replayed++;
    } else if (floor != null && floor.refuses(change)) {
      stale++;
    } else {
      floors.put(number, Guard.of(change));
    }
  }

  @Nullable Guard floorBefore(long number) {
    Map.Entry<Long, Guard> floor = floors.lowerEntry(number);
    return floor == null ? null : floor.getValue();
  }

  StreamSummary.TableSummary summary() {
    return new StreamSummary.TableSummary(
        operations, keyless, replayed, stale, rows, rolledBack, resurrected, lost);
  }
}
