package io.cdcsink.internal.engine.metrics;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one sink is behind in one partition.
 *
 * @param since the time of the oldest change that it lacks; null if it lacks none
 */
public record Lag(long records, @Nullable Instant since) {
  public static final Lag NONE = new Lag(0, null);

  /** Worked out on reading, so that it keeps rising even if the loop is stuck. */
  public Duration time(Instant now) {
    return since == null || since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
  }

  public Lag plus(Lag other) {
    boolean earlier = other.since == null || (since != null && since.isBefore(other.since));
    return new Lag(records + other.records, earlier ? since : other.since);
  }
}
