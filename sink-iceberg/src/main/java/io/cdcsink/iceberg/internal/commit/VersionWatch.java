package io.cdcsink.iceberg.internal.commit;

import static io.cdcsink.iceberg.internal.column.HistoryColumns.KEY;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.SOURCE_TIME;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.TRUNCATE_KEY;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.VERSION;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.stage.StagedChange;
import io.cdcsink.iceberg.internal.stage.StagedTable;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Staging;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Notices a log that started over, or a second scheme of versions, either of which would hide new
 * changes behind old ones. A history has no guard to ask, so this finds the suspects: rows that are
 * clearly earlier than some staged change, yet higher in version. A healthy log has none.
 */
final class VersionWatch {
  private static final int MOST_PERIODS = 4_096;
  private static final int MOST_SUSPECTS = 50_000;

  private final StagedTable staged;
  private final BitSet replayed;
  private final Staging.VersionCheck check;
  private final long tolerance;

  /** The starts of the staged versions, each an epoch and a scheme. */
  private final Set<String> schemes = new HashSet<>();

  private final Map<String, Guard> suspects = new HashMap<>();

  /** For each period of source time, the lowest version that is staged in it or later. */
  private NavigableMap<Long, String> lowest = new TreeMap<>();

  private long period = TimeUnit.MINUTES.toMicros(1);

  VersionWatch(StagedTable staged, BitSet replayed, Staging.VersionCheck check) {
    this.staged = staged;
    this.replayed = replayed;
    this.check = check;
    tolerance = TimeUnit.MICROSECONDS.convert(check.tolerance());
  }

  void run(Warehouse warehouse, Table table) {
    forEachNew(this::learn);
    String least = null;
    for (Map.Entry<Long, String> entry : lowest.descendingMap().entrySet()) {
      least = least == null ? entry.getValue() : lower(least, entry.getValue());
      entry.setValue(least);
    }
    if (schemes.size() > 1
        || (!lowest.isEmpty() && end() - lowest.firstKey() * period > tolerance)) {
      forEachNew(
          change ->
              consider(change.key().toString(), change.version().toString(), change.sourceTime()));
    }
    Expression filter = mayHoldSuspects();
    Schema columns = table.schema().select(KEY, VERSION, SOURCE_TIME);
    int key = HistoryColumns.indexIn(columns, KEY);
    int version = HistoryColumns.indexIn(columns, VERSION);
    int time = HistoryColumns.indexIn(columns, SOURCE_TIME);
    Consumer<StructLike> visitor =
        row ->
            consider(
                row.get(key, String.class),
                row.get(version, String.class),
                row.get(time, Long.class));
    DataFiles.forEach(
        warehouse,
        table,
        filter,
        task -> DataFiles.read(table, task.file(), columns, filter, visitor));
    checkSuspects();
  }

  private void learn(StagedChange change) {
    String version = change.version().toString();
    if (schemes.size() != 1 || !version.startsWith(schemes.iterator().next())) {
      schemes.add(version.substring(0, version.lastIndexOf(':') + 1));
    }
    Long time = change.sourceTime();
    if (time != null) {
      lowest.merge(Math.floorDiv(time, period), version, VersionWatch::lower);
    }
    if (lowest.size() > MOST_PERIODS) {
      NavigableMap<Long, String> halved = new TreeMap<>();
      lowest.forEach(
          (start, low) -> halved.merge(Math.floorDiv(start, 2), low, VersionWatch::lower));
      lowest = halved;
      period *= 2;
    }
  }

  private long end() {
    return (lowest.lastKey() + 1) * period;
  }

  private Expression mayHoldSuspects() {
    Expression filter =
        lowest.isEmpty()
            ? Expressions.alwaysFalse()
            : Expressions.and(
                Expressions.greaterThan(VERSION, lowest.firstEntry().getValue()),
                Expressions.lessThan(SOURCE_TIME, end() - tolerance));
    for (String scheme : schemes) {
      Expression other =
          Expressions.and(
              Expressions.startsWith(VERSION, epochOf(scheme)),
              Expressions.notStartsWith(VERSION, scheme));
      filter = Expressions.or(filter, other);
    }
    return filter;
  }

  private void consider(String key, String version, @Nullable Long time) {
    Map.Entry<Long, String> later =
        time == null ? null : lowest.ceilingEntry(Math.floorDiv(time + tolerance, period));
    if ((later != null && version.compareTo(later.getValue()) > 0) || hasOtherScheme(version)) {
      var guard = new Guard(Version.decode(version), instant(time), false);
      suspects.merge(
          key, guard, (one, other) -> one.version().encode().compareTo(version) < 0 ? other : one);
      if (suspects.size() >= MOST_SUSPECTS) {
        checkSuspects();
      }
    }
  }

  private boolean hasOtherScheme(String version) {
    for (String scheme : schemes) {
      if (!version.startsWith(scheme) && version.startsWith(epochOf(scheme))) {
        return true;
      }
    }
    return false;
  }

  /** A truncate meets every key. */
  private void checkSuspects() {
    if (!suspects.isEmpty()) {
      forEachNew(
          change -> {
            if (change.operation() == Operation.TRUNCATE) {
              suspects.values().forEach(guard -> check(change, guard));
            } else {
              check(change, suspects.get(change.key().toString()));
              check(change, suspects.get(TRUNCATE_KEY));
            }
          });
      suspects.clear();
    }
  }

  private void check(StagedChange change, @Nullable Guard stored) {
    if (stored != null) {
      check.check(
          Change.builder(
                  staged.source(), change.operation(), Version.decode(change.version().toString()))
              .after(Row.empty())
              .sourceTime(instant(change.sourceTime()))
              .build(),
          stored);
    }
  }

  private void forEachNew(Consumer<StagedChange> visitor) {
    staged.forEach(
        change -> {
          if (!replayed.get(change.index())) {
            visitor.accept(change);
          }
        });
  }

  private static String epochOf(String scheme) {
    return scheme.substring(0, scheme.indexOf(':') + 1);
  }

  private static String lower(String one, String other) {
    return one.compareTo(other) <= 0 ? one : other;
  }

  private static @Nullable Instant instant(@Nullable Long micros) {
    return micros == null ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
