package io.cdcsink.postgres.internal.value;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Schema;
import io.cdcsink.postgres.internal.catalog.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells a value that can be stored as it is from one that must be decoded first. */
final class Encodings {
  static final Pattern HEX = Pattern.compile("(?:[0-9a-fA-F]{2})++");

  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]*+={0,2}");
  private static final Pattern WORD = Pattern.compile("[a-z]*");
  private static final Pattern BITS = Pattern.compile("[01]*");

  /** Fewer than one in a billion base64 texts of this length hold only hexadecimal digits. */
  private static final Pattern SURELY_HEX = Pattern.compile("[0-9a-f]{16,}");

  private Encodings() {}

  /** Whether a row's value of that name is still encoded, given the column that it is for. */
  static boolean isEncoded(Column column, Schema schema, String name, @Nullable Object value) {
    if (column.kind() == Kind.TEXT) {
      return false;
    }

    ColumnType stated = schema.types().get(name);
    if ((stated != null && stated.isEncoded()) || (column.isArray() && !(value instanceof List))) {
      return false;
    }
    boolean spelledOut = stated != null || !schema.isConnectWithoutSchema();
    return anyItem(value, item -> isEncoded(column.kind(), item, spelledOut, stated != null));
  }

  private static boolean isEncoded(Kind kind, Object value, boolean spelledOut, boolean typed) {
    if (!(value instanceof String text)) {
      return value instanceof Number
          && switch (kind) {
            case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> true;
            default -> false;
          };
    }
    return switch (kind) {
      case BYTES -> !text.isEmpty() && !text.startsWith("\\x");
      case BITS -> !typed && !(spelledOut && BITS.matcher(text).matches());
      case DECIMAL -> !typed && (NumberCells.isNumber(text) ? !spelledOut : mayBeDecimal(text));
      // Such a column gets a decimal by mistake alone, so a word is just a bad value.
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE ->
          !typed
              && !NumberCells.isNumber(text)
              && mayBeDecimal(text)
              && !WORD.matcher(text).matches();
      default -> false;
    };
  }

  private static boolean mayBeDecimal(String text) {
    return !text.isEmpty() && isBase64(text) && !text.equalsIgnoreCase("infinity");
  }

  /** Whether Debezium, in its default modes, could send this for a PostgreSQL column like this. */
  static boolean isDefaultForm(Column column, Object value) {
    return switch (column.kind()) {
      case DATE, TIME, TIMESTAMP -> value instanceof Long || value instanceof Integer;
      case INTERVAL -> value instanceof Number;
      case BITS -> value instanceof String text && isBase64(text);
      case BYTES ->
          value instanceof String text && isBase64(text) && !SURELY_HEX.matcher(text).matches();
      case DECIMAL -> value instanceof String text && isUnscaledDecimal(column, text);
      default -> false;
    };
  }

  private static boolean isUnscaledDecimal(Column column, String text) {
    if (!mayBeDecimal(text)) {
      return false;
    }
    var unscaled = new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)));
    ColumnType type = requireNonNull(column.type());
    // A negative scale is sent as one of over 1,000, and so with that many zeros.
    return (type.scale() < 0 ? unscaled.stripTrailingZeros() : unscaled).precision()
        <= type.precision();
  }

  static boolean isBase64(String text) {
    return text.length() % 4 == 0 && BASE64.matcher(text).matches();
  }

  /** Whether the value passes the test, or for an array any of its items. Null never does. */
  static boolean anyItem(@Nullable Object value, Predicate<Object> test) {
    return value instanceof List<?> items
        ? items.stream().anyMatch(item -> anyItem(item, test))
        : value != null && test.test(value);
  }
}
