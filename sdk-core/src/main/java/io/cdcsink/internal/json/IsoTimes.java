package io.cdcsink.internal.json;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads times in any of ISO-8601's spellings, and in SQL's. Each method gives null for other text.
 */
public final class IsoTimes {
  private static final String DATE =
      "(?<date>[+-]?\\d{4,9}-\\d\\d-\\d\\d|\\d{8}|\\d{4}-?W\\d\\d-?\\d|\\d{4}-?\\d{3})";
  private static final String TIME =
      "(?<hour>\\d\\d)(?::?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})0{0,9})?)?)?";
  private static final String ZONE =
      " ?(?:Z|UTC|(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2}))?(?:\\[[^\\]]{1,64}\\])?";
  private static final Pattern DATE_TIME =
      Pattern.compile(DATE + "(?:[T ]" + TIME + ")?" + ZONE, Pattern.CASE_INSENSITIVE);
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("T?" + TIME + "Z?", Pattern.CASE_INSENSITIVE);

  private IsoTimes() {}

  public static @Nullable Instant instant(String text) {
    OffsetDateTime time = dateTime(text);
    return time == null ? null : time.toInstant();
  }

  /** In UTC if the text names no zone, and at midnight if it names no time. */
  public static @Nullable OffsetDateTime dateTime(String text) {
    Matcher match = DATE_TIME.matcher(text.strip());
    if (!match.matches()) {
      return null;
    }
    try {
      String offset = match.group("offset");
      return date(match.group("date"))
          .atStartOfDay()
          .plus(sinceMidnight(match))
          .atOffset(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset));
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }

  /** A time of day with no zone, or in UTC. */
  public static @Nullable LocalTime time(String text) {
    Matcher match = TIME_OF_DAY.matcher(text.strip());
    try {
      return match.matches() ? LocalTime.ofNanoOfDay(sinceMidnight(match).toNanos()) : null;
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }

  private static LocalDate date(String text) {
    String digits = text.replace("-", "").toUpperCase(Locale.ROOT);
    if (digits.contains("W")) {
      return LocalDate.parse(digits.replaceFirst("(W..)", "-$1-"), DateTimeFormatter.ISO_WEEK_DATE);
    }
    if (digits.length() == "yyyyddd".length()) {
      return LocalDate.ofYearDay(
          Integer.parseInt(digits, 0, 4, 10), Integer.parseInt(digits, 4, 7, 10));
    }
    return text.contains("-")
        ? LocalDate.parse(text)
        : LocalDate.parse(text, DateTimeFormatter.BASIC_ISO_DATE);
  }

  private static Duration sinceMidnight(Matcher match) {
    int hour = number(match.group("hour"));
    int minute = number(match.group("minute"));
    int second = number(match.group("second"));
    int nanos =
        number((requireNonNullElse(match.group("fraction"), "") + "000000000").substring(0, 9));
    if (hour == 24 && minute + second + nanos == 0) {
      return Duration.ofDays(1);
    }
    // Java has no leap second, so that one is the end of the second before it.
    LocalTime time =
        second == 60
            ? LocalTime.of(hour, minute, 59, 999_999_999)
            : LocalTime.of(hour, minute, second, nanos);
    return Duration.ofNanos(time.toNanoOfDay());
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
