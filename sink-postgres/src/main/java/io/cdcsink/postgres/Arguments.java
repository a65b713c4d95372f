package io.cdcsink.postgres;

import java.time.Duration;

/** The checks that both builders make. */
final class Arguments {
  private static final Duration LONGEST_RETENTION = Duration.ofDays(365_000);

  private Arguments() {}

  static String name(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A sink's name cannot be blank");
    }
    return name;
  }

  static Duration retention(Duration retention) {
    if (retention.compareTo(LONGEST_RETENTION) > 0 || retention.toMillis() <= 0) {
      throw new IllegalArgumentException(
          "A retention must be from 1 ms to 1,000 years. Leave it unset to keep things for ever");
    }
    return retention;
  }
}
