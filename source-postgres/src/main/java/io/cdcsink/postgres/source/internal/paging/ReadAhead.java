package io.cdcsink.postgres.source.internal.paging;

import static java.util.Objects.requireNonNull;

import io.cdcsink.postgres.source.internal.table.PolledRow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a run has read past its cursor. Forgetting any of it only has rows delivered again.
 * Not thread-safe.
 */
final class ReadAhead {
  private static final int MAX_ROWS = 100_000;

  /** Digests of the last record for each key, the least recent first. */
  private final Map<UUID, UUID> delivered = new LinkedHashMap<>();

  private @Nullable PolledRow last;
  private @Nullable Cursor cursor;

  /** Notes the row, and says whether it differs from its key's last. */
  boolean hasChanged(PolledRow row) {
    UUID key = UUID.nameUUIDFromBytes(requireNonNull(row.key()));
    UUID value = UUID.nameUUIDFromBytes(requireNonNull(row.value()));
    UUID previous = delivered.remove(key);
    delivered.put(key, value);
    if (delivered.size() > MAX_ROWS) {
      delivered.remove(delivered.keySet().iterator().next());
    }
    return !value.equals(previous);
  }

  /** Where to read on, once the cursor has reached the watermark. */
  List<String> place(Cursor reached, OptionalLong watermark) {
    return last == null || last.mark() < watermark.orElse(0) ? reached.place() : last.place();
  }

  void pass(List<PolledRow> rows) {
    last = rows.isEmpty() ? last : rows.get(rows.size() - 1);
  }

  /** If the next poll does not come with this cursor, the page never reached the pipeline. */
  void expectCursor(Cursor next) {
    cursor = next;
  }

  boolean isExpected(Cursor given) {
    return given.equals(cursor);
  }
}
