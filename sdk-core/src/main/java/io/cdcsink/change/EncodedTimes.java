package io.cdcsink.change;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.cdcsink.internal.json.IsoTimes;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/**
 * Decodes dates, times and intervals: numbers since 1970, text, or Debezium's structs of fields.
 */
final class EncodedTimes {
  private EncodedTimes() {}

  static Object decode(ColumnType type, Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return fromNumber(type, ((Number) value).longValue());
    } else if (value instanceof BigDecimal micros && type.kind() == ColumnType.Kind.INTERVAL) {
      return fromNumber(type, Math.round(micros.doubleValue())); // old connectors send a double
    } else if (value instanceof String text) {
      return fromText(type, text);
    } else if (value instanceof Map<?, ?> fields) {
      return fromFields(type, fields);
    } else if (value instanceof Number || value instanceof Boolean || value instanceof List) {
      throw new IllegalArgumentException("expected a whole number or text");
    }
    return value;
  }

  private static Object fromNumber(ColumnType type, long number) {
    int digits = type.precision() < 0 ? 6 : type.precision();
    long perSecond = digits <= 3 ? 1_000 : digits <= 6 ? 1_000_000 : 1_000_000_000;
    var span =
        Duration.ofSeconds(
            Math.floorDiv(number, perSecond),
            Math.floorMod(number, perSecond) * (1_000_000_000 / perSecond));
    return switch (type.kind()) {
      case DATE -> date(number);
      case TIMESTAMP ->
          requireNonNullElseGet(
              Infinities.ofNumber(number), () -> timestamp(Instant.EPOCH.plus(span)));
      case TIME -> timeOfDay(span);
      default -> span;
    };
  }

  private static Object date(long epochDay) {
    String infinity = Infinities.ofDay(epochDay);
    return infinity != null ? infinity : LocalDate.ofEpochDay(epochDay);
  }

  private static Object timestamp(Instant instant) {
    LocalDateTime time = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    return requireNonNullElse(Infinities.ofTimestamp(time), time);
  }

  /** PostgreSQL's 24:00 and MySQL's -838:59:59 are not times of day. */
  private static Object timeOfDay(Duration span) {
    return span.isNegative() || span.toDays() > 0 ? span : LocalTime.ofNanoOfDay(span.toNanos());
  }

  /**
   * Text that Java has no value for, such as "infinity", "0000-00-00" or "P1Y2M", stays as it is.
   */
  private static Object fromText(ColumnType type, String text) {
    if (type.kind() == ColumnType.Kind.TIME) {
      return requireNonNullElse(IsoTimes.time(text), text);
    }
    OffsetDateTime time = type.kind() == ColumnType.Kind.INTERVAL ? null : IsoTimes.dateTime(text);
    if (time == null) {
      return text;
    }
    return type.kind() == ColumnType.Kind.DATE
        ? date(time.toLocalDate().toEpochDay())
        : timestamp(time.toInstant());
  }

  private static Object fromFields(ColumnType type, Map<?, ?> fields) {
    if (fields.get("specialValue") instanceof String special) {
      return special.startsWith("NEGATIVE") ? "-infinity" : "infinity";
    }
    if (type.kind() == ColumnType.Kind.INTERVAL) {
      Duration span = span(fields, "hours", "minutes", "seconds");
      var period =
          Period.of(integer(fields, "years"), integer(fields, "months"), integer(fields, "days"));
      return period.toTotalMonths() == 0
          ? span.plusDays(integer(fields, "days"))
          : period + span.toString().substring(1);
    }
    ZoneOffset offset =
        fields.get("offsetSeconds") == null
            ? null
            : ZoneOffset.ofTotalSeconds(integer(fields, "offsetSeconds"));
    Duration time = span(fields, "hour", "minute", "second");
    if (type.kind() == ColumnType.Kind.TIME) {
      if (fields.get("hour") == null) {
        throw new IllegalArgumentException("expected an hour");
      }
      return offset == null
          ? timeOfDay(time)
          : LocalTime.ofNanoOfDay(time.toNanos()).atOffset(offset);
    }
    var date =
        LocalDate.of(integer(fields, "year"), integer(fields, "month"), integer(fields, "day"));
    if (type.kind() == ColumnType.Kind.DATE) {
      return date;
    }
    return offset == null
        ? date.atStartOfDay().plus(time)
        : date.atStartOfDay().plus(time).atOffset(offset);
  }

  private static Duration span(Map<?, ?> fields, String hours, String minutes, String seconds) {
    return Duration.ofSeconds(number(fields, seconds), number(fields, "nanos"))
        .plusMinutes(number(fields, minutes))
        .plusHours(number(fields, hours));
  }

  private static int integer(Map<?, ?> fields, String name) {
    return Math.toIntExact(number(fields, name));
  }

  private static long number(Map<?, ?> fields, String name) {
    Object value = fields.get(name);
    if (value != null && !(value instanceof Long || value instanceof Integer)) {
      throw new IllegalArgumentException("expected a whole number in " + name);
    }
    return value == null ? 0 : ((Number) value).longValue();
  }
}
