package io.cdcsink.pipelinefile.internal.yaml;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses numbers, sizes, durations and times as people write them, and guesses no unit. */
public final class Scalars {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,12}) *([a-z]*)");
  private static final Map<String, ChronoUnit> TIME_UNITS =
      Map.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "min",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);
  private static final Map<String, Integer> SIZE_SHIFTS =
      Map.of("", 0, "b", 0, "kb", 10, "kib", 10, "mb", 20, "mib", 20, "gb", 30, "gib", 30);
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .optionalStart()
          .appendLiteral(' ')
          .optionalEnd()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT);

  private Scalars() {}

  static int count(String text) {
    if (!text.strip().matches("\\d{1,9}|\\d{1,3}(_\\d{3}){1,2}")) {
      throw new IllegalArgumentException("expected a whole number, such as 2000");
    }
    return Integer.parseInt(text.strip().replace("_", ""));
  }

  static boolean flag(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("expected true or false");
    };
  }

  static long bytes(String text) {
    Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    Integer shift = amount.matches() ? SIZE_SHIFTS.get(amount.group(2)) : null;
    if (shift == null || Long.parseLong(amount.group(1)) > Long.MAX_VALUE >> shift) {
      throw new IllegalArgumentException("expected a size, such as 512KiB or 8MiB");
    }
    return Long.parseLong(amount.group(1)) << shift;
  }

  static Duration duration(String text) {
    Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    ChronoUnit unit =
        amount.matches() && amount.group(1).length() <= 9 ? TIME_UNITS.get(amount.group(2)) : null;
    try {
      return unit == null
          ? Duration.parse(text.strip())
          : Duration.of(Long.parseLong(amount.group(1)), unit);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "expected a duration with its unit, such as 500ms, 30s, 10m, 12h or 7d", e);
    }
  }

  public static Instant time(String text) {
    try {
      return OffsetDateTime.parse(
              text.strip().replaceFirst("^(\\S{10}) ", "$1T").replace(',', '.'), TIME)
          .toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "expected a time with its zone, such as 2026-03-02T08:15:00Z", e);
    }
  }
}
