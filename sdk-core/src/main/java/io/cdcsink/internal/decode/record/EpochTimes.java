package io.cdcsink.internal.decode.record;

import io.cdcsink.change.ColumnType;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Turns a date's or timestamp's number straight into its JSON string. Most rows have one, and going
 * through {@code LocalDateTime} took a third of a row's time, and more of the JIT's.
 */
final class EpochTimes {
  private static final int SECONDS_PER_DAY = 86_400;
  private static final long DAYS_TO_YEAR_10000 = LocalDate.of(10_000, 1, 1).toEpochDay();
  private static final int DATE_END = "'2026-01-31".length();
  private static final int SECONDS_END = "'2026-01-31T23:59:59".length();

  private EpochTimes() {}

  /** The bytes that decoding and writing the value would give; null unless from 1970 to 9999. */
  static byte @Nullable [] toJson(ColumnType type, long number) {
    boolean isDate = type.kind() == ColumnType.Kind.DATE;
    if (number < 0 || !(isDate || type.kind() == ColumnType.Kind.TIMESTAMP)) {
      return null;
    }
    int digits =
        type.precision() < 0 ? 6 : type.precision() <= 3 ? 3 : type.precision() <= 6 ? 6 : 9;
    int perSecond = digits == 3 ? 1_000 : digits == 6 ? 1_000_000 : 1_000_000_000;
    long seconds = number / perSecond;
    long day = isDate ? number : seconds / SECONDS_PER_DAY;
    if (day >= DAYS_TO_YEAR_10000) {
      return null;
    }
    int fraction = (int) (number - seconds * perSecond);
    for (; digits > 0 && fraction % 10 == 0; digits--) {
      fraction /= 10;
    }
    byte[] json =
        new byte[1 + (isDate ? DATE_END : digits == 0 ? SECONDS_END : SECONDS_END + 1 + digits)];
    LocalDate date = LocalDate.ofEpochDay(day);
    int at = put(json, 0, '"', date.getYear(), 4);
    at = put(json, at, '-', date.getMonthValue(), 2);
    at = put(json, at, '-', date.getDayOfMonth(), 2);
    if (!isDate) {
      int second = (int) (seconds % SECONDS_PER_DAY);
      at = put(json, at, 'T', second / 3600, 2);
      at = put(json, at, ':', second / 60 % 60, 2);
      at = put(json, at, ':', second % 60, 2);
      put(json, at, '.', fraction, digits); // with no digits, the quote replaces the point
    }
    json[json.length - 1] = '"';
    return json;
  }

  private static int put(byte[] json, int at, char before, int number, int digits) {
    json[at] = (byte) before;
    for (int i = digits; i > 0; i--, number /= 10) {
      json[at + i] = (byte) ('0' + number % 10);
    }
    return at + 1 + digits;
  }
}
