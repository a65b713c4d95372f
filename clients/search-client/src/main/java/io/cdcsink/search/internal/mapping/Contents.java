package io.cdcsink.search.internal.mapping;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.internal.shared.JoinedRow;
import io.cdcsink.search.internal.mapping.Content.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the content of each field in a column: by its type if that is known, else by its value. */
final class Contents {
  private static final int DOUBLE_EXACT_BITS = 53;
  private static final Set<String> SPECIAL =
      Set.of("NaN", "Infinity", "-Infinity", "infinity", "-infinity", "0000-00-00");
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("(?i)[-+]?(\\d|nan$|infinity$)");
  private static final Pattern ISO_DATE =
      Pattern.compile(
          "(-?\\d{4}|[-+]\\d{5,7})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])"
              + "(T\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?(Z|[-+]\\d\\d(:?\\d\\d)?)?)?");

  /** Is told of each value. {@code type} is null if the content was taken from the value. */
  interface Visitor {
    void visit(String path, Content content, @Nullable ColumnType type);

    /** Comes before the values of a joined document's inner row. */
    default void joinedRow(String path) {}
  }

  private Contents() {}

  static void visit(
      String path, @Nullable Object value, @Nullable ColumnType type, Visitor visitor) {
    if (value instanceof Json json) {
      visit(path, json.value(), null, visitor);
    } else if (value instanceof JoinedRow row) {
      visitor.joinedRow(path);
      Map<String, ColumnType> types = row.schema().types();
      row.forEach((name, member) -> visit(path + "." + name, member, types.get(name), visitor));
    } else if (value instanceof Map<?, ?> object) {
      object.forEach((name, member) -> visit(path + "." + name, member, null, visitor));
    } else if (value instanceof List<?> items) {
      for (Object item : items) {
        Object plain = item instanceof Json json ? json.value() : item;
        if (plain instanceof Map) {
          visitor.visit(path, Content.OBJECTS, null);
        }
        visit(path, plain, type, visitor);
      }
    } else if (value != null) {
      visitScalar(path, value, type, visitor);
    }
  }

  private static void visitScalar(
      String path, Object value, @Nullable ColumnType type, Visitor visitor) {
    Content typed = type == null ? null : ofType(type, value);
    typed = typed != null && fits(typed, value) ? typed : null;
    Content content = typed != null ? typed : ofValue(value);
    if (content == null) {
      visit(path, Json.of(value), null, visitor);
      return;
    }
    visitor.visit(path, content, typed == null ? null : type);
    if (content.family != Family.TEXT && value instanceof String text && !isDate(text)) {
      visitor.visit(path, Content.SPECIAL, null);
    }
  }

  /** A look-up can replace a column's value and leave its type. */
  private static boolean fits(Content content, Object value) {
    if (content.family == Family.TEXT) {
      return true;
    } else if (content.family == Family.BOOLEAN || value instanceof Boolean) {
      return content.family == Family.BOOLEAN && value instanceof Boolean;
    }
    return value instanceof String text
        ? NUMBER_OR_DATE.matcher(text).lookingAt()
        : (value instanceof Number) == (content.family == Family.NUMBER);
  }

  /** Null where the type says too little. */
  private static @Nullable Content ofType(ColumnType type, Object value) {
    return switch (type.kind()) {
      case TEXT -> Content.TEXT;
      case UUID, BYTES, TIME, TIMETZ, INTERVAL -> Content.CODE;
      case BITS -> value instanceof Boolean ? Content.BOOLEAN : Content.CODE;
      case BOOLEAN -> Content.BOOLEAN;
      case SMALLINT, INTEGER, BIGINT ->
          value instanceof Long || !(value instanceof Number number)
              ? Content.INTEGER
              : ofNumber(number).widerOf(Content.INTEGER);
      case REAL, DOUBLE -> Content.FLOAT;
      case DECIMAL ->
          type.scale() > 0 || !(value instanceof Number number)
              ? Content.DECIMAL
              : ofNumber(number).widerOf(type.scale() == 0 ? Content.WHOLE : Content.SMALL_WHOLE);
      case DATE -> Content.DATE;
      case TIMESTAMP, TIMESTAMPTZ -> Content.TIMESTAMP;
      default -> null;
    };
  }

  /** Null for a value that only its JSON form explains. */
  private static @Nullable Content ofValue(Object value) {
    if (value instanceof String text) {
      return SPECIAL.contains(text)
          ? Content.SPECIAL
          : isDate(text) ? Content.DATE_LIKE : Content.TEXT;
    } else if (value instanceof Number number) {
      return ofNumber(number);
    } else if (value instanceof Boolean) {
      return Content.BOOLEAN;
    } else if (value instanceof LocalDate) {
      return Content.DATE;
    } else if (value instanceof LocalDateTime
        || value instanceof OffsetDateTime
        || value instanceof Instant) {
      return Content.TIMESTAMP;
    }
    return value instanceof UUID || value instanceof LocalTime || value instanceof byte[]
        ? Content.CODE
        : null;
  }

  private static Content ofNumber(Number number) {
    BigInteger whole =
        number instanceof Long || number instanceof Integer
            ? BigInteger.valueOf(number.longValue())
            : number instanceof BigDecimal decimal && decimal.scale() == 0
                ? decimal.unscaledValue()
                : number instanceof BigInteger big ? big : null;
    if (whole == null || whole.bitLength() >= Long.SIZE) {
      return Content.DECIMAL;
    }
    // From 2^53 on, a double no longer tells a whole number from its neighbour.
    return whole.abs().bitLength() <= DOUBLE_EXACT_BITS ? Content.SMALL_WHOLE : Content.WHOLE;
  }

  private static boolean isDate(String text) {
    return text.length() >= "yyyy-mm-dd".length()
        && text.charAt(0) <= '9'
        && ISO_DATE.matcher(text).matches();
  }
}
