package io.cdcsink.operations.internal.inspect;

import io.cdcsink.change.Operation;
import io.cdcsink.operations.StreamSummary;
import io.cdcsink.operations.internal.scratch.Scratch;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.stream.LongStream;

/** Counts the spooled changes by source time, in periods of a round length. */
final class Timeline {
  private static final int MAX_PERIODS = 60;
  private static final long[] SECONDS = {
    1, 2, 5, 10, 30, 60, 120, 300, 600, 1_800, 3_600, 10_800, 21_600, 43_200, 86_400
  };

  private Timeline() {}

  static List<StreamSummary.Period> of(Scratch scratch) {
    // Some connectors give a snapshot's rows the time 0.
    long last = scratch.count("SELECT max(time) FROM changes");
    long first = scratch.count("SELECT min(time) FROM changes WHERE time > 0");
    if (last <= 0) {
      return List.of();
    }
    long millis =
        LongStream.concat(
                LongStream.of(SECONDS), LongStream.iterate(7 * 86_400, weeks -> 2 * weeks))
            .map(seconds -> seconds * 1_000)
            .filter(length -> last / length - first / length < MAX_PERIODS)
            .findFirst()
            .orElseThrow();
    List<StreamSummary.Period> periods =
        LongStream.rangeClosed(first / millis, last / millis)
            .<StreamSummary.Period>mapToObj(
                n ->
                    new StreamSummary.Period(
                        Instant.ofEpochMilli(n * millis),
                        Duration.ofMillis(millis),
                        new EnumMap<>(Operation.class)))
            .toList();
    scratch.forEach(
        "SELECT time / ? - ?, operation, count(*) FROM changes WHERE time > 0 GROUP BY 1, 2",
        row ->
            periods
                .get(row.getInt(1))
                .operations()
                .put(Operation.valueOf(row.getString(2)), row.getLong(3)),
        millis,
        first / millis);
    return periods;
  }
}
