package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.postgres.internal.Sql;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a row's values as the text that PostgreSQL reads for their columns' types. */
final class Cells {
  private static final Pattern SIGNED_YEAR =
      Pattern.compile("([-+]\\d{4,9}|0000)(-\\d\\d-\\d\\d.*)");
  private static final int MAX_PLAIN_SCALE = 1000;

  private Cells() {}

  /**
   * The text of a decoded value.
   *
   * @throws BadChangeException if the column cannot hold it
   */
  static @Nullable String text(Column column, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    String text =
        column.isArray() && value instanceof List<?> items
            ? array(column, items)
            : scalar(column, value);
    if (text.indexOf(0) >= 0) {
      throw new BadChangeException(
          "column " + column.name() + " holds a NUL character, which PostgreSQL cannot store");
    }
    return text;
  }

  private static String array(Column column, List<?> items) {
    var out = new StringJoiner(",", "{", "}");
    for (Object item : items) {
      out.add(
          item instanceof List<?> inner
              ? array(column, inner)
              : Sql.element(item == null ? null : scalar(column, item)));
    }
    return out.toString();
  }

  private static String scalar(Column column, Object value) {
    return switch (column.kind()) {
      case JSON -> Json.of(value).text();
      case BYTES ->
          value instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : plain(value);
      case SMALLINT, INTEGER, BIGINT, BITS ->
          value instanceof Boolean flag ? (flag ? "1" : "0") : plain(value);
      case DECIMAL -> decimal(column, value);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> moment(column, value);
      case TIME -> value instanceof Duration span ? clock(span) : plain(value);
      case INTERVAL -> value instanceof Duration span ? interval(span) : plain(value);
      default -> other(column, value);
    };
  }

  private static String decimal(Column column, Object value) {
    ColumnType type = requireNonNull(column.type());
    if (value instanceof BigDecimal number
        && type.precision() >= 0
        && number.scale() > type.scale()
        && number.signum() != 0
        && number.stripTrailingZeros().scale() > type.scale()) {
      throw new BadChangeException(
          "column %s is %s, which would round the value. Widen it, or round in a mapping"
              .formatted(column.name(), type));
    }
    return plain(value);
  }

  /** ISO-8601 has a year 0 and signs, where PostgreSQL has BC. */
  private static String moment(Column column, Object value) {
    if (value instanceof Number) {
      throw new BadChangeException(
          "column %s holds a number of unknown unit. Declare its type in the source, such as timestamp(3)"
              .formatted(column.name()));
    }
    String text = plain(value);
    if (text.isEmpty() || text.charAt(0) > '0') {
      return text;
    }
    Matcher date = SIGNED_YEAR.matcher(text);
    if (!date.matches()) {
      return text;
    }
    int year = Integer.parseInt(date.group(1));
    return year > 0
        ? year + date.group(2)
        : String.format(Locale.ROOT, "%04d%s BC", 1 - year, date.group(2));
  }

  private static String interval(Duration span) {
    return span.toDays() + " days " + clock(span.minusDays(span.toDays()));
  }

  private static String clock(Duration span) {
    Duration size = span.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d.%09d",
        span.isNegative() ? "-" : "",
        size.toHours(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        size.toNanosPart());
  }

  /** Debezium writes an hstore as JSON and a point as a struct. */
  private static String other(Column column, Object value) {
    if (column.scalar().equals("hstore") && asObject(value) instanceof Map<?, ?> pairs) {
      return pairs.entrySet().stream()
          .map(
              pair ->
                  Sql.element(plain(pair.getKey()))
                      + "=>"
                      + Sql.element(pair.getValue() == null ? null : plain(pair.getValue())))
          .collect(joining(","));
    }
    if (column.scalar().equals("point") && value instanceof Map<?, ?> point) {
      return "(" + point.get("x") + "," + point.get("y") + ")";
    }
    return plain(value);
  }

  private static @Nullable Object asObject(Object value) {
    Object parsed = value instanceof String text && text.startsWith("{") ? Json.parse(text) : value;
    return parsed instanceof Json json ? json.value() : parsed;
  }

  private static String plain(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) <= MAX_PLAIN_SCALE
          ? number.toPlainString()
          : number.toString();
    }
    if (value instanceof Number
        || value instanceof Boolean
        || value instanceof LocalDate
        || value instanceof LocalDateTime
        || value instanceof LocalTime) {
      return value.toString();
    }
    return requireNonNull(Row.of(Map.of("value", value)).text("value"));
  }
}
