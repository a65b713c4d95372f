package io.cdcsink.iceberg.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.iceberg.internal.column.Cells;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Hashes values so that a value has one hash, whichever of its column's fields holds it. */
final class Digest {
  private Digest() {}

  /** The hashes of a change's columns that are not null. */
  static Map<String, Long> ofColumns(Change change, Cells cells) {
    Map<String, Long> hashes = new HashMap<>();
    cells.forEach(
        change,
        (column, type, role, value) -> {
          if (value != null) {
            hashes.merge(column, of(value), Long::sum);
          }
        });
    return hashes;
  }

  /** Of a value in Iceberg's internal form. */
  static long of(@Nullable Object value) {
    if (value instanceof List<?> items) {
      long hash = 1;
      for (Object item : items) {
        hash = hash * 1_000_003 + of(item);
      }
      return hash;
    }
    byte[] bytes =
        value instanceof ByteBuffer binary
            ? ByteBuffers.toByteArray(binary)
            : text(value).getBytes(UTF_8);
    return MurmurHash3.hash128x64(bytes)[0];
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Float || value instanceof Double) {
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? text(new BigDecimal(number)) : "#" + number;
    } else if (value instanceof Number number) {
      return "#" + new BigDecimal(number.toString()).stripTrailingZeros();
    }
    return value == null ? "" : "'" + value;
  }
}
