package io.cdcsink.cli.internal.status;

import io.cdcsink.RunningPipeline;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The last five minutes of a run, so that the page's charts are full when it is opened. */
final class History {
  private static final int MAX_SAMPLES = 301;
  private static final long CAUGHT_UP_MILLIS = 2000;
  private static final int SAMPLES_TO_STAND_STILL = 10;

  private final RunningPipeline running;
  private final Deque<Sample> samples = new ArrayDeque<>();
  private String state = "";
  private Instant stateSince = Instant.now();

  /** Counts are since the run began, the time is in epoch milliseconds, and sinks are in order. */
  record Sample(long time, long records, List<SinkSample> sinks) {}

  /** A lag that is not known is null. */
  record SinkSample(
      @Nullable Long lagRecords,
      @Nullable Long lagMillis,
      long finished,
      long applied,
      long dropped) {}

  History(RunningPipeline running) {
    this.running = running;
  }

  /** Takes a sample every second, and none to make up for a pause, until it is disposed of. */
  Disposable keep() {
    return Mono.fromRunnable(this::sample)
        .then(Mono.delay(Duration.ofSeconds(1), Schedulers.single()))
        .repeat()
        .subscribe();
  }

  /** When the run was first seen in this state, which it is in now. */
  synchronized Instant since(Health health) {
    String current = StateName.of(health);
    if (!current.equals(state)) {
      state = current;
      stateSince = Instant.now();
    }
    return stateSince;
  }

  /** Whether the sink has finished a change in the last ten seconds, or the run is younger. */
  boolean isMoving(int sink) {
    List<Sample> all = samples();
    int last = all.size() - 1;
    return last < SAMPLES_TO_STAND_STILL
        || all.get(last).sinks.get(sink).finished
            > all.get(last - SAMPLES_TO_STAND_STILL).sinks.get(sink).finished;
  }

  /** Whether the time is within this history, and the sink has not caught up after it. */
  boolean isBehindSince(int sink, Instant time) {
    List<Sample> all = samples();
    // A sample's lag can be a second old.
    long settled = time.toEpochMilli() + 2000;
    return !all.isEmpty()
        && (all.size() < MAX_SAMPLES || all.get(0).time <= settled)
        && all.stream()
            .filter(sample -> sample.time > settled)
            .map(sample -> sample.sinks.get(sink).lagMillis)
            .allMatch(lag -> lag == null || lag > CAUGHT_UP_MILLIS);
  }

  void sample() {
    since(running.health());
    RunSummary summary = running.summary();
    List<SinkSample> sinks = new ArrayList<>();
    running.sinks().forEach((name, status) -> sinks.add(sampleOf(status, summary.sink(name))));
    var sample = new Sample(System.currentTimeMillis(), summary.records(), sinks);
    synchronized (samples) {
      samples.add(sample);
      if (samples.size() > MAX_SAMPLES) {
        samples.remove();
      }
    }
  }

  private static SinkSample sampleOf(SinkStatus status, SinkSummary counts) {
    return new SinkSample(
        unlessUnknown(status, status.lagRecords()),
        unlessUnknown(status, status.lagTime().toMillis()),
        counts.read(),
        counts.applied(),
        counts.replayed() + counts.stale());
  }

  /** Of a lag that is not known, a value above zero is a lower bound, and zero says nothing. */
  static @Nullable Long unlessUnknown(SinkStatus status, long lag) {
    return lag > 0 || status.isLagKnown() ? lag : null;
  }

  /** Oldest first. */
  List<Sample> samples() {
    synchronized (samples) {
      return List.copyOf(samples);
    }
  }
}
