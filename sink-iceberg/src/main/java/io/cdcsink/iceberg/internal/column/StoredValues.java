package io.cdcsink.iceberg.internal.column;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A row's values in Iceberg's internal form, in which a date or a time is a number. */
final class StoredValues {
  private static final Set<String> NO_NUMBERS = Set.of("NaN", "Infinity", "-Infinity");
  private static final int NANOS_PER_MICRO = 1_000;

  private StoredValues() {}

  /** Null if the type cannot hold the value exactly. */
  static @Nullable Object fit(Type type, Object value) {
    try {
      return switch (type.typeId()) {
        case STRING -> text(value);
        case BOOLEAN -> value instanceof Boolean ? value : null;
        case LONG -> isWhole(value) ? (Object) ((Number) value).longValue() : null;
        case INTEGER ->
            isWhole(value) ? (Object) Math.toIntExact(((Number) value).longValue()) : null;
        case FLOAT -> isFloating(value) ? Float.valueOf(value.toString()) : null;
        case DOUBLE -> isFloating(value) ? Double.valueOf(value.toString()) : null;
        case DECIMAL ->
            value instanceof Number number ? decimal((Types.DecimalType) type, number) : null;
        case BINARY -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : null;
        case UUID -> uuid(value.toString());
        case DATE ->
            value instanceof LocalDate date ? (Object) Math.toIntExact(date.toEpochDay()) : null;
        case TIME, TIMESTAMP -> time(type, value, true);
        case LIST ->
            value instanceof List<?> items ? list(type.asListType().elementType(), items) : null;
        default -> null;
      };
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException unfit) {
      return null;
    }
  }

  /** A time without its nanoseconds. Null for any other value. */
  static @Nullable Object toMicroseconds(Type type, Object value) {
    try {
      return time(type, value, false);
    } catch (ArithmeticException | DateTimeException unfit) {
      return null;
    }
  }

  /** As the value's JSON form spells it. */
  static String text(Object value) {
    return value instanceof String text ? text : requireNonNull(Row.of(Map.of("", value)).text(""));
  }

  private static boolean isWhole(Object value) {
    return value instanceof Long || value instanceof Integer || value instanceof Short;
  }

  private static boolean isFloating(Object value) {
    return value instanceof Number || (value instanceof String text && NO_NUMBERS.contains(text));
  }

  private static @Nullable BigDecimal decimal(Types.DecimalType type, Number number) {
    BigDecimal value =
        number instanceof BigDecimal exact ? exact : new BigDecimal(number.toString());
    BigDecimal digits = value.stripTrailingZeros();
    long wholeDigits = digits.signum() == 0 ? 0 : (long) digits.precision() - digits.scale();
    return digits.scale() <= type.scale() && wholeDigits <= type.precision() - type.scale()
        ? digits.setScale(type.scale())
        : null;
  }

  private static @Nullable UUID uuid(String text) {
    UUID uuid = UUID.fromString(text);
    return uuid.toString().equalsIgnoreCase(text) ? uuid : null;
  }

  private static @Nullable Long time(Type type, Object value, boolean exactly) {
    Instant instant = instant(type, value);
    return instant == null || (exactly && instant.getNano() % NANOS_PER_MICRO != 0)
        ? null
        : Math.addExact(
            Math.multiplyExact(instant.getEpochSecond(), 1_000_000L),
            instant.getNano() / NANOS_PER_MICRO);
  }

  private static @Nullable Instant instant(Type type, Object value) {
    if (type instanceof Types.TimeType) {
      return value instanceof LocalTime time ? Instant.EPOCH.plusNanos(time.toNanoOfDay()) : null;
    } else if (!(type instanceof Types.TimestampType timestamp)) {
      return null;
    } else if (!timestamp.shouldAdjustToUTC()) {
      return value instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : null;
    } else if (value instanceof String text) {
      return OffsetDateTime.parse(text).toInstant();
    }
    return value instanceof OffsetDateTime time
        ? time.toInstant()
        : value instanceof Instant same ? same : null;
  }

  private static @Nullable List<@Nullable Object> list(Type itemType, List<?> items) {
    List<@Nullable Object> stored = new ArrayList<>(items.size());
    for (Object item : items) {
      Object fitted = item == null ? null : fit(itemType, item);
      if (item != null && fitted == null) {
        return null;
      }
      stored.add(fitted);
    }
    return stored;
  }
}
