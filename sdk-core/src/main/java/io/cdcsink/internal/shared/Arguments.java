package io.cdcsink.internal.shared;

import java.time.Duration;
import java.util.Locale;

/**
 * Checks a builder's arguments, so that all builders refuse the same things in the same words. Each
 * method returns its value, or throws an IllegalArgumentException whose message begins with {@code
 * what}. Thread-safe.
 */
public final class Arguments {
  private static final Duration SHORTEST = Duration.ofMillis(1);
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Arguments() {}

  /** Text that is not blank. */
  public static String text(String what, String value) {
    return checked(value, !value.isBlank(), what + " cannot be blank");
  }

  /** A number above 0. */
  public static long positive(String what, long value) {
    return checked(value, value > 0, what + " must be above 0");
  }

  /** A number from {@code min} to {@code max}, both included. */
  public static int between(String what, int value, int min, int max) {
    return checked(
        value,
        value >= min && value <= max,
        String.format(Locale.ROOT, "%s must be from %,d to %,d", what, min, max));
  }

  /** From 1 ms to 100 years. */
  public static Duration duration(String what, Duration value) {
    return checked(
        value,
        value.compareTo(SHORTEST) >= 0 && value.compareTo(LONGEST) <= 0,
        what + " must be from 1 ms to 100 years");
  }

  /** From 0 to 100 years. */
  public static Duration durationOrZero(String what, Duration value) {
    return checked(
        value,
        !value.isNegative() && value.compareTo(LONGEST) <= 0,
        what + " must be from 0 to 100 years");
  }

  private static <T> T checked(T value, boolean valid, String problem) {
    if (!valid) {
      throw new IllegalArgumentException(problem);
    }
    return value;
  }
}
