package io.cdcsink.differential.check;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.differential.schema.Kind;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spellings of dates, times and intervals. */
final class Times {
  private static final Pattern WORDS =
      Pattern.compile("(?:(\\S+) years? ?)?(?:(\\S+) mons? ?)?(?:(\\S+) days? ?)?(\\S+)?");

  private Times() {}

  /** SQL has BC where ISO-8601 has a year 0 and signs. */
  static String asIso(String sql) {
    int endOfYear = sql.indexOf('-');
    int year = Integer.parseInt(sql.substring(0, endOfYear));
    return Year.of(sql.endsWith(" BC") ? 1 - year : year)
            .format(DateTimeFormatter.ofPattern("uuuu"))
        + sql.substring(endOfYear).replace(" BC", "").replace(' ', 'T');
  }

  /** As an instant, where a value with no zone is in UTC. */
  static String moment(Kind kind, String iso) {
    Instant instant =
        switch (kind) {
          case DATE -> LocalDate.parse(iso).atStartOfDay().toInstant(ZoneOffset.UTC);
          case TIMESTAMP -> LocalDateTime.parse(iso).toInstant(ZoneOffset.UTC);
          default -> OffsetDateTime.parse(iso).toInstant();
        };
    return instant.toString();
  }

  static String timeWithZone(String text) {
    return OffsetTime.parse(text.replaceFirst("[-+]\\d\\d$", "$0:00")).toString();
  }

  /**
   * From a clock's, PostgreSQL's or ISO-8601's text. A day is 24 hours, as it is to PostgreSQL's
   * "=".
   */
  static String span(String text) {
    Matcher words = WORDS.matcher(text);
    if (text.contains(" ") && words.matches()) {
      IntUnaryOperator number = i -> Integer.parseInt(requireNonNullElse(words.group(i), "0"));
      Period days = Period.of(number.applyAsInt(1), number.applyAsInt(2), number.applyAsInt(3));
      return span(days + span(requireNonNullElse(words.group(4), "0:0")).substring(1));
    }
    if (!text.startsWith("P")) {
      List<String> parts = List.of((text.replace("-", "") + ":0").split(":", -1));
      Duration size =
          Duration.ofHours(Long.parseLong(parts.get(0)))
              .plusMinutes(Long.parseLong(parts.get(1)))
              .plusNanos(new BigDecimal(parts.get(2)).movePointRight(9).longValueExact());
      return (text.startsWith("-") ? size.negated() : size).toString();
    }
    int time = text.indexOf('T');
    Period days = time == 1 ? Period.ZERO : Period.parse(time < 0 ? text : text.substring(0, time));
    Duration rest = time < 0 ? Duration.ZERO : Duration.parse("P" + text.substring(time));
    int months = days.getYears() * 12 + days.getMonths();
    return (months == 0 ? "" : months + " months ") + rest.plusDays(days.getDays());
  }
}
