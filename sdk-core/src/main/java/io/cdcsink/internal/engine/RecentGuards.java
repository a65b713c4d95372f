package io.cdcsink.internal.engine;

import io.cdcsink.sink.Guard;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a sink has acknowledged lately, which is what {@code dedupe()} remembers. It is
 * bounded in bytes, and forgets the least recently used key first.
 */
final class RecentGuards {
  private static final long MAX_BYTES = 32 << 20;
  private static final int BYTES_PER_KEY = 300;

  private final Map<RowId, Guard> guards = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  @Nullable Guard get(RowId id) {
    return guards.get(id);
  }

  void put(RowId id, Guard guard) {
    if (guards.put(id, guard) == null) {
      bytes += weight(id);
    }
    while (bytes > MAX_BYTES) {
      Iterator<RowId> eldest = guards.keySet().iterator();
      bytes -= weight(eldest.next());
      eldest.remove();
    }
  }

  void clear() {
    guards.clear();
    bytes = 0;
  }

  private static long weight(RowId id) {
    return BYTES_PER_KEY + 2L * id.id().length();
  }
}
