package io.cdcsink.benchmark;

import static java.util.Objects.requireNonNull;

import io.cdcsink.benchmark.measure.Meter;
import io.cdcsink.benchmark.measure.Run;
import io.cdcsink.benchmark.measure.Sample;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.KeyPattern;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * From produce to applied, at 1,000 changes a second. Every tenth change is watched for in the
 * destination, so no side is asked for its own view.
 */
record Latency(Rig rig, Lineup lineup, Report report) {
  private static final long NANOS_APART = 1_000_000;
  private static final int WATCH_EVERY = 10;
  private static final Duration GIVE_UP = Duration.ofMinutes(1);

  /** A side that has just started is still opening connections. */
  private static final int UNWATCHED_CHANGES = 2_000;

  private record Watched(Sample millis, Run run) {}

  void run() throws Exception {
    List<Side> sides =
        lineup.hasPeer() ? List.of(lineup.ours(), lineup.peer()) : List.of(lineup.ours());
    Map<Side, List<Watched>> runs = new LinkedHashMap<>();
    for (Side side : sides) {
      warmUp(side);
    }
    for (int i = 0; i < rig.options.runs; i++) {
      for (Side side : sides) {
        runs.computeIfAbsent(side, first -> new ArrayList<>()).add(measure(side));
      }
    }
    report.table("Into", "Side", "Median latency, ms", "99th percentile, ms", "JIT %");
    runs.forEach(
        (side, watched) ->
            report.row(
                rig.scenario,
                side.name(),
                Sample.of(watched, one -> one.millis.median()),
                Sample.of(watched, one -> one.millis.percentile(99)),
                Sample.of(watched, one -> 100 * one.run.jitShare())));
  }

  /** A backlog leaves cold the code that runs once a poll or a batch, which is most of it here. */
  private void warmUp(Side side) throws Exception {
    for (int i = 0; i < rig.options.warmUps; i++) {
      if (measure(side).run.isWarm()) {
        return;
      }
    }
  }

  private Watched measure(Side side) throws Exception {
    Workload workload =
        Workload.of(KeyPattern.NEW, UNWATCHED_CHANGES + 1_000 * rig.options.seconds)
            .named("live-" + UUID.randomUUID())
            .withSchemas(rig.scenario.schemas);
    ChangeLog log = rig.topics.empty(workload);
    rig.destination.reset(workload);
    Job job = rig.job(workload, true, rig.destination.url());
    Map<Integer, Long> sentAt = new ConcurrentHashMap<>();
    try (var producer = rig.topics.producer(Duration.ZERO)) {
      Topics.send(producer, log.record(0));
      Meter meter = rig.begin(side, job);
      var producing =
          CompletableFuture.runAsync(
              () -> produce(log, sentAt, record -> Topics.send(producer, record)));
      List<Double> millis = watch(workload.tableOf(0), sentAt, producing);
      producing.join();
      Run run = rig.check(side, job, log, rig.finish(side, job, meter)).run();
      return new Watched(Sample.of(millis, Double::doubleValue), run);
    }
  }

  private static void produce(
      ChangeLog log, Map<Integer, Long> sentAt, Consumer<SourceRecord> send) {
    long start = System.nanoTime();
    for (int key = 1; key < log.workload().changes(); key++) {
      SourceRecord record = log.record(key);
      LockSupport.parkNanos(start + key * NANOS_APART - System.nanoTime());
      if (key >= UNWATCHED_CHANGES && key % WATCH_EVERY == 0) {
        sentAt.put(key, System.nanoTime());
      }
      send.accept(record);
    }
  }

  private List<Double> watch(String table, Map<Integer, Long> sentAt, Future<?> producing)
      throws Exception {
    List<Double> millis = new ArrayList<>();
    while (!producing.isDone() || !sentAt.isEmpty()) {
      LockSupport.parkNanos(NANOS_APART);
      if (!sentAt.isEmpty()) {
        for (int key : rig.destination.read(table, List.copyOf(sentAt.keySet())).keySet()) {
          millis.add((System.nanoTime() - requireNonNull(sentAt.remove(key))) / 1e6);
        }
      }
      if (sentAt.values().stream().anyMatch(time -> System.nanoTime() - time > GIVE_UP.toNanos())) {
        throw new IllegalStateException(
            "A change has not reached " + rig.scenario + " in a minute");
      }
    }
    return millis;
  }
}
