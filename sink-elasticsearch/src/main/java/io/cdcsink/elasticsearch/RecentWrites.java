package io.cdcsink.elasticsearch;

import io.cdcsink.change.Table;
import io.cdcsink.elasticsearch.Documents.Found;
import io.cdcsink.elasticsearch.Documents.Place;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Our own last writes, which spare a hot key its read. One that is outdated costs a conflict. */
final class RecentWrites {
  private static final int MAX_ENTRIES = 30_000;
  // Another instance may have taken the key over since.
  private static final long LIFETIME_NANOS = Duration.ofSeconds(10).toNanos();

  private final Map<Place, Entry> entries = new LinkedHashMap<>();
  private final LongSupplier nanoTime;

  private record Entry(Table table, Found document, long writtenAt) {}

  RecentWrites(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Removes it too, so that a write which fails or times out leaves nothing to trust. */
  synchronized @Nullable Found take(Place place, Table table) {
    Entry entry = entries.remove(place);
    return entry == null
            || !entry.table.equals(table)
            || nanoTime.getAsLong() - entry.writtenAt > LIFETIME_NANOS
        ? null
        : entry.document;
  }

  synchronized void forget(String index) {
    entries.keySet().removeIf(place -> place.index().equals(index));
  }

  synchronized void put(Place place, Table table, Found document) {
    entries.put(place, new Entry(table, document, nanoTime.getAsLong()));
    if (entries.size() > MAX_ENTRIES) {
      entries.remove(entries.keySet().iterator().next());
    }
  }
}
