package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.SharedSchemaRecord;
import io.cdcsink.internal.shared.Measured;
import io.cdcsink.source.SourceRecord;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** About how much heap a change takes, which can be many times the bytes of its record (G6). */
public final class Footprint {
  /** A map's entry and its boxed value. */
  private static final int COLUMN_BYTES = 100;

  /** The buffer's limit in records is enough to bound rows of up to this. */
  private static final int NARROW_ROW_BYTES = 1 << 10;

  private static final int ITEM_BYTES = 32;
  private static final int SMALL_CHANGE_BYTES = 16 << 10;
  private static final int SMALL_VALUE_BYTES = 4 << 10;

  private Footprint() {}

  public static int of(Change change, SourceRecord record) {
    return of(change, ownBytes(record));
  }

  public static long of(List<SourceRecord> records) {
    long bytes = 0;
    for (SourceRecord record : records) {
      bytes += ownBytes(record);
    }
    return bytes;
  }

  /** A schema that the record shares with the record before it was charged to that record. */
  private static int ownBytes(SourceRecord record) {
    return record.size()
        - (record instanceof SharedSchemaRecord sharing ? sharing.sharedBytes() : 0);
  }

  /** At least {@code recordBytes}. */
  static int of(Change change, int recordBytes) {
    Row row = change.row();
    Row before = change.after() == null ? null : change.before();
    // Any sink may decode the row, and the row then stays decoded for the sinks that still hold it.
    long decoded = of(row) + (before == null || before instanceof JsonRow ? 0 : of(before));
    // Larger than the record, as Avro's JSON is, the row's bytes cannot be the record's own.
    long text = row instanceof JsonRow json ? json.json().retainedBytes() : 0;
    long held = text > recordBytes ? text + recordBytes : recordBytes;
    return (int)
        Math.min(Math.max(held, decoded > NARROW_ROW_BYTES ? decoded : 0), Integer.MAX_VALUE);
  }

  private static long of(Row row) {
    if (row instanceof Measured measured) {
      return measured.heapBytes();
    }
    try {
      return row instanceof JsonRow json
          ? (long) COLUMN_BYTES * json.json().size()
          : ofValue(row.toMap());
    } catch (RuntimeException undecodable) {
      return 0; // it fails for whoever needs its columns
    }
  }

  private static long ofValue(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    } else if (value instanceof byte[] bytes) {
      return bytes.length;
    } else if (value instanceof Json json) {
      return json.text().length();
    } else if (value instanceof Map<?, ?> map) {
      return ofEach(map.values(), COLUMN_BYTES);
    }
    return value instanceof Collection<?> items ? ofEach(items, ITEM_BYTES) : 0;
  }

  private static long ofEach(Collection<?> values, int overhead) {
    long bytes = 0;
    for (Object value : values) {
      bytes += overhead + ofValue(value);
    }
    return bytes;
  }

  /** Enough of a change of this size to find its row again. No id is made of a large value. */
  static Change withoutLargeValues(Change change, long bytes) {
    if (bytes <= SMALL_CHANGE_BYTES) {
      return change;
    }
    Predicate<String> isKey = change.key().columns()::has;
    return change.mapRows(row -> withoutLargeValues(row, isKey)).toBuilder()
        .metadata(Row::empty)
        .headers(List.of())
        .build();
  }

  private static Row withoutLargeValues(Row row, Predicate<String> isKey) {
    return row instanceof JsonRow json
        ? json.keeping((name, raw) -> raw.length() <= SMALL_VALUE_BYTES || isKey.test(name))
        : row.select(
            row.columns().stream()
                .filter(name -> ofValue(row.get(name)) <= SMALL_VALUE_BYTES || isKey.test(name))
                .toList());
  }
}
