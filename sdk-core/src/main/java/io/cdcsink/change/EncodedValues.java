package io.cdcsink.change;

import io.cdcsink.change.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Decodes the forms in which Kafka Connect and Debezium write values that JSON lacks. */
final class EncodedValues {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d*)?([eE][-+]?\\d+)?");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");
  private static final Set<String> NOT_FINITE = Set.of("nan", "infinity", "-infinity");
  private static final int MAX_DECIMAL_LENGTH = 10_000;

  // What Debezium and the PostgreSQL driver write for the infinities.
  private static final long INFINITE_TIMESTAMP = 9223372036825200000L;
  private static final long MINUS_INFINITE_TIMESTAMP = -9223372036832400000L;
  private static final long INFINITE_DATE = 2146033979;
  private static final long MINUS_INFINITE_DATE = -2147472691;

  private EncodedValues() {}

  static Object decode(ColumnType type, Object value, boolean base64Decimals) {
    if (type.isArray() && value instanceof List<?> items) {
      var item = new ColumnType(type.kind(), type.precision(), type.scale(), false);
      return items.stream().map(v -> v == null ? null : decode(item, v, base64Decimals)).toList();
    }
    if (type.kind() == Kind.JSON) {
      return value instanceof String text ? Json.parse(text) : Json.of(value);
    }
    if (type.kind() == Kind.DECIMAL) {
      return decimal(type, value, base64Decimals);
    }
    if (value instanceof String text && type.kind() == Kind.BYTES) {
      return Base64.getDecoder().decode(text);
    }
    if (value instanceof String text && type.kind() == Kind.BITS) {
      return new Bits(Base64.getDecoder().decode(text), type.precision());
    }
    if (value instanceof Long || value instanceof Integer) {
      return time(type, ((Number) value).longValue());
    }
    // Times that come as text are left as the producer spelled them.
    return value;
  }

  private static Object decimal(ColumnType type, Object value, boolean base64Decimals) {
    if (value instanceof Map<?, ?> struct
        && struct.get("scale") instanceof Number scale
        && struct.get("value") instanceof String unscaled) {
      return fromBase64(unscaled, scale.intValue());
    }
    if (value instanceof Number number) {
      return number instanceof BigDecimal ? number : new BigDecimal(number.toString());
    }
    if (!(value instanceof String text) || text.length() > MAX_DECIMAL_LENGTH) {
      throw new IllegalArgumentException("expected a number, or text of a decimal's size");
    }
    if (NOT_FINITE.contains(text.toLowerCase(Locale.ROOT))) {
      return text;
    }
    boolean scaleKnown = type.precision() >= 0 || type.scale() >= 0;
    boolean base64 = text.length() % 4 == 0 && BASE64.matcher(text).matches();
    if (!(base64 && base64Decimals && scaleKnown) && NUMBER.matcher(text).matches()) {
      return new BigDecimal(text);
    }
    if (!scaleKnown) {
      throw new IllegalArgumentException("base64 needs a scale: declare it, as in decimal(12,2)");
    }
    if (!base64) {
      throw new IllegalArgumentException("the text is neither a number nor base64");
    }
    return fromBase64(text, type.scale());
  }

  private static BigDecimal fromBase64(String unscaled, int scale) {
    if (unscaled.length() > MAX_DECIMAL_LENGTH) {
      throw new IllegalArgumentException("too many digits");
    }
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled)), scale);
  }

  private static Object time(ColumnType type, long number) {
    int digits = type.precision() < 0 ? 6 : type.precision();
    long perSecond = digits <= 3 ? 1_000 : digits <= 6 ? 1_000_000 : 1_000_000_000;
    var span =
        Duration.ofSeconds(
            Math.floorDiv(number, perSecond),
            Math.floorMod(number, perSecond) * (1_000_000_000 / perSecond));
    return switch (type.kind()) {
      case DATE ->
          number == INFINITE_DATE
              ? "infinity"
              : number == MINUS_INFINITE_DATE ? "-infinity" : LocalDate.ofEpochDay(number);
      case TIMESTAMP ->
          number >= INFINITE_TIMESTAMP
              ? "infinity"
              : number <= MINUS_INFINITE_TIMESTAMP
                  ? "-infinity"
                  : LocalDateTime.ofInstant(Instant.EPOCH.plus(span), ZoneOffset.UTC);
      // PostgreSQL's 24:00 and MySQL's -838:59:59 are not times of day.
      case TIME ->
          span.isNegative() || span.toDays() > 0 ? span : LocalTime.ofNanoOfDay(span.toNanos());
      case INTERVAL -> span;
      default -> throw new IllegalArgumentException("expected text, not a number");
    };
  }
}
