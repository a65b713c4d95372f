package io.cdcsink.postgres.internal.value;

import io.cdcsink.change.ColumnType;
import io.cdcsink.internal.shared.SlicedRow;
import io.cdcsink.postgres.internal.catalog.Column;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a JSON value is already the array element that {@link Cells} would write for it, so
 * that its bytes can be copied unparsed.
 */
public enum RawCell {
  NEVER,
  INTEGER,
  BOOLEAN,
  TEXT,

  /** A number that {@link SlicedRow#timeCell} spells, for a column that rounds no microsecond. */
  TIMESTAMP;

  /** The most characters that always fit a long. */
  private static final int MAX_DIGITS = 18;

  /** {@code stated} is the type that the stream gives the value, if any. */
  public static RawCell of(Column column, @Nullable ColumnType stated) {
    if (column.isArray() || column.type() == null) {
      return NEVER;
    }
    if (stated != null && stated.isEncoded()) {
      boolean fits =
          stated.kind() == ColumnType.Kind.TIMESTAMP
              && column.kind() == ColumnType.Kind.TIMESTAMP
              && (column.size() < 0 || column.size() >= TimeCells.MAX_DIGITS);
      return fits ? TIMESTAMP : NEVER;
    }
    return switch (column.scalar()) {
      case "int2", "int4", "int8" -> INTEGER;
      case "bool" -> BOOLEAN;
      case "text", "varchar", "bpchar", "citext" -> TEXT;
      default -> NEVER;
    };
  }

  /** Whether this range of valid JSON can be copied. */
  public boolean accepts(byte[] json, int start, int end, Column column) {
    return switch (this) {
      case NEVER, TIMESTAMP -> false;
      case BOOLEAN -> json[start] == 't' || json[start] == 'f';
      case INTEGER ->
          end - start <= MAX_DIGITS
              && allBetween(json, json[start] == '-' ? start + 1 : start, end, '0', '9');
      case TEXT ->
          json[start] == '"'
              && (column.size() < 0 || end - start - 2 <= column.size())
              && allBetween(json, start, end, ' ', '~');
    };
  }

  /** A backslash never passes, since JSON's escapes are not an array's. */
  private static boolean allBetween(byte[] json, int start, int end, char low, char high) {
    for (int i = start; i < end; i++) {
      if (json[i] < low || json[i] > high || json[i] == '\\') {
        return false;
      }
    }
    return true;
  }
}
