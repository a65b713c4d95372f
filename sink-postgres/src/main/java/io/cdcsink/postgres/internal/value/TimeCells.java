package io.cdcsink.postgres.internal.value;

import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.postgres.internal.catalog.Column;
import java.time.Duration;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes values for columns of dates, times and intervals, and refuses one that would be cut. */
final class TimeCells {
  static final int MAX_DIGITS = 6;
  private static final Pattern SIGNED_YEAR =
      Pattern.compile("([-+]\\d{4,9}|0000)(-\\d\\d-\\d\\d.*)");
  private static final Pattern ZERO_DATE = Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00).*");
  private static final Pattern PAST_MIDNIGHT = Pattern.compile("\\d[T ][0:.]*[1-9]");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern OFFSET = Pattern.compile(":\\d\\d(\\.\\d+)? ?[-+][0:]*[1-9]");

  private TimeCells() {}

  static String text(Column column, Object value) {
    String text =
        switch (column.kind()) {
          case TIME, TIMETZ -> time(column, value);
          case INTERVAL -> interval(column, value);
          default -> timestampText(column, Cells.plain(value));
        };
    // No column keeps more than microseconds, so one that keeps those is as close as a copy gets.
    if (column.size() >= 0 && column.size() < MAX_DIGITS && fractionDigits(text) > column.size()) {
      throw column.refusal(
          "would round the fraction of a second. Widen it, up to 6 digits, make it text, or round in a mapping");
    }
    return text;
  }

  /** Up to the last that is not zero. */
  private static int fractionDigits(String text) {
    int point = text.indexOf('.');
    int digits = 0;
    for (int i = point + 1;
        point >= 0 && i < text.length() && Character.isDigit(text.charAt(i));
        i++) {
      digits = text.charAt(i) == '0' ? digits : i - point;
    }
    return digits;
  }

  private static String timestampText(Column column, String text) {
    if (text.contains("-00") && ZERO_DATE.matcher(text).matches()) {
      throw column.refusal(
          "cannot hold MySQL's zero date. Turn it into null in a mapping, or make the column text");
    }
    if (column.kind() == Kind.DATE && PAST_MIDNIGHT.matcher(text).find()) {
      throw column.refusal("would drop the time of day. Make it timestamp");
    }
    return text.isEmpty() || text.charAt(0) > '0' ? text : withEra(text);
  }

  /** ISO-8601 has a year 0 and signs, where PostgreSQL has BC. */
  private static String withEra(String text) {
    Matcher date = SIGNED_YEAR.matcher(text);
    if (!date.matches()) {
      return text;
    }
    int year = Integer.parseInt(date.group(1));
    return year > 0
        ? year + date.group(2)
        : String.format(Locale.ROOT, "%04d%s BC", 1 - year, date.group(2));
  }

  private static String time(Column column, Object value) {
    if (value instanceof Duration span) {
      if (span.isNegative() || span.compareTo(Duration.ofDays(1)) > 0) {
        throw column.refusal("cannot hold a time outside a day. Make it interval");
      }
      return clock(span);
    }
    String text = Cells.plain(value);
    if (DATE.matcher(text).find()) {
      throw column.refusal("would drop the date. Make it timestamp");
    }
    if (column.kind() == Kind.TIME && OFFSET.matcher(text).find()) {
      throw column.refusal("would drop the time's offset. Make it timetz");
    }
    return text;
  }

  private static String interval(Column column, Object value) {
    Object length = value instanceof LocalTime time ? Duration.ofNanos(time.toNanoOfDay()) : value;
    if (!(length instanceof Duration span)) {
      return Cells.plain(value);
    }
    String lastField = column.spelling().substring(column.spelling().lastIndexOf(' ') + 1);
    Duration kept =
        switch (lastField) {
          case "year", "month" -> Duration.ZERO;
          case "day" -> span.truncatedTo(ChronoUnit.DAYS);
          case "hour" -> span.truncatedTo(ChronoUnit.HOURS);
          case "minute" -> span.truncatedTo(ChronoUnit.MINUTES);
          default -> span;
        };
    if (!kept.equals(span)) {
      throw column.refusal(
          "would cut the value. Make it a plain interval, or give the connector interval.handling.mode=string");
    }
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
}
