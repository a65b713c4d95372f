package io.cdcsink.iceberg.internal.copy;

import io.cdcsink.change.Version;
import io.cdcsink.sink.Guard;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the manual's SQL gives for one key, from its changes in any order. */
final class CurrentRow {
  private static final Comparator<Entry> ORDER =
      Comparator.comparing(Entry::version).thenComparingLong(Entry::sequence);

  /**
   * One row of a history.
   *
   * @param hashes of its columns that are not null
   * @param setColumns null unless the change is partial
   */
  record Entry(
      String key,
      String version,
      long sequence,
      @Nullable Instant sourceTime,
      boolean isUpsert,
      Map<String, Long> hashes,
      @Nullable Set<String> setColumns) {

    boolean isAfter(@Nullable Entry other) {
      return other == null || ORDER.compare(this, other) > 0;
    }

    Guard guard() {
      return new Guard(Version.decode(version), sourceTime, !isUpsert);
    }
  }

  private final Map<String, Entry> lastPartial = new HashMap<>();
  private @Nullable Entry lastWhole;
  private @Nullable Entry last;

  void add(Entry entry) {
    last = entry.isAfter(last) ? entry : last;
    if (entry.setColumns == null) {
      lastWhole = entry.isAfter(lastWhole) ? entry : lastWhole;
    } else {
      entry.setColumns.forEach(
          column ->
              lastPartial.merge(column, entry, (old, same) -> entry.isAfter(old) ? entry : old));
    }
  }

  @Nullable Entry last() {
    return last;
  }

  boolean exists() {
    return last != null && last.isUpsert;
  }

  /** The hashes of the columns that are not null. */
  Map<String, Long> hashes() {
    Map<String, Long> hashes = new HashMap<>(lastWhole == null ? Map.of() : lastWhole.hashes);
    lastPartial.forEach(
        (column, entry) -> {
          if (entry.isAfter(lastWhole)) {
            hashes.compute(column, (same, old) -> entry.hashes.get(column));
          }
        });
    return hashes;
  }
}
