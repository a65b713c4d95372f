package io.cdcsink.change;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the values that Debezium and the PostgreSQL driver write for "infinity" and
 * "-infinity".
 */
final class Infinities {
  private static final String ABOVE = "infinity";
  private static final String BELOW = "-infinity";

  // The driver's two numbers. Debezium sends them as they are, or reads them as microseconds.
  private static final long HIGHEST = 9223372036825200000L;
  private static final long LOWEST = -9223372036832400000L;
  private static final LocalDateTime HIGHEST_TIME = LocalDateTime.of(294247, 1, 10, 4, 0, 25);

  // The driver's numbers as days in a snapshot, cut to 32 bits. The JVM's zone can move them by
  // one.
  private static final int HIGHEST_SNAPSHOT_DAY = -622191234;
  private static final int LOWEST_SNAPSHOT_DAY = -625821272;

  private Infinities() {}

  /** Each of these days is outside PostgreSQL's range. */
  static @Nullable String ofDay(long epochDay) {
    int day = (int) epochDay;
    // Up to 3.6, Debezium's arithmetic overflows to the second.
    if (day == 2146033979 || day == -2147472692 || isNear(day, HIGHEST_SNAPSHOT_DAY)) {
      return ABOVE;
    }
    return day == -2147472691 || isNear(day, LOWEST_SNAPSHOT_DAY) ? BELOW : null;
  }

  private static boolean isNear(long day, long other) {
    return Math.abs(day - other) <= 1;
  }

  /** For a timestamp's number, in any unit. */
  static @Nullable String ofNumber(long number) {
    return number >= HIGHEST ? ABOVE : number <= LOWEST ? BELOW : null;
  }

  /** PostgreSQL's timestamps run from 4713 BC to 294276. */
  static @Nullable String ofTimestamp(LocalDateTime time) {
    if (time.getYear() > 294276
        || (!time.isBefore(HIGHEST_TIME) && time.isBefore(HIGHEST_TIME.plusSeconds(30)))) {
      return ABOVE;
    }
    return time.getYear() < -290000 ? BELOW : null;
  }
}
