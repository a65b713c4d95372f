package io.cdcsink.benchmark;

import static java.util.Objects.requireNonNull;

import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.side.Sides;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.source.SourceRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
record Latency(Rig rig, Report report) {
  private static final long NANOS_APART = 1_000_000;
  private static final int WATCH_EVERY = 10;
  private static final int SETTLING_CHANGES = 3_000;
  private static final Duration GIVE_UP = Duration.ofMinutes(1);

  void run() throws Exception {
    report.table("Latency: " + rig.kind, "Side", "Runs", "Median ms", "99th percentile ms");
    try (Sides sides = rig.everyone(rig.schemas())) {
      rig.warmUp(sides, Workload.distinct(rig.options.changes).withSchemas(rig.schemas()));
      // A backlog leaves cold the code that runs once a poll or a batch, which is most of it here.
      for (int i = 0; i < rig.options.warmUps; i++) {
        for (Side side : sides.all()) {
          measure(side);
        }
      }
      Map<Side, List<Sample>> runs = new LinkedHashMap<>();
      for (int i = 0; i < rig.options.runs; i++) {
        for (Side side : sides.all()) {
          measure(side)
              .ifPresent(run -> runs.computeIfAbsent(side, first -> new ArrayList<>()).add(run));
        }
      }
      runs.forEach(
          (side, samples) ->
              report.row(
                  side.name(),
                  samples.size(),
                  Sample.of(samples, Sample::median),
                  Sample.of(samples, run -> run.percentile(99))));
    }
  }

  private Optional<Sample> measure(Side side) throws Exception {
    Workload workload =
        Workload.distinct(SETTLING_CHANGES + 1_000 * rig.options.seconds)
            .named("live-" + UUID.randomUUID())
            .withSchemas(rig.schemas());
    ChangeLog log = rig.topics.empty(workload);
    rig.destination.reset(workload);
    Job job = rig.job(workload, true);
    side.begin(job);
    Map<Integer, Long> sentAt = new ConcurrentHashMap<>();
    List<Double> millis;
    try (var producer = rig.topics.producer(Duration.ZERO)) {
      Topics.send(producer, log.record(0));
      side.jvm().await(Signals.READING + job.group());
      var producing =
          CompletableFuture.runAsync(
              () -> produce(log, sentAt, record -> Topics.send(producer, record)));
      millis = watch(workload.tableOf(0), sentAt, producing);
      producing.join();
    }
    rig.finish(side, job);
    Sample run = Sample.of(millis, one -> one);
    int wrongRows = rig.destination.wrongRows(log);
    System.err.printf(
        "%s, live, %s: median %.1f ms, 99th percentile %.1f ms, %d wrong%n",
        rig.kind, side.name(), run.median(), run.percentile(99), wrongRows);
    return report.counts(side, wrongRows) ? Optional.of(run) : Optional.empty();
  }

  private static void produce(
      ChangeLog log, Map<Integer, Long> sentAt, Consumer<SourceRecord> send) {
    long start = System.nanoTime();
    for (int key = 1; key < log.workload().changes(); key++) {
      SourceRecord record = log.record(key);
      LockSupport.parkNanos(start + key * NANOS_APART - System.nanoTime());
      if (key >= SETTLING_CHANGES && key % WATCH_EVERY == 0) {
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
        throw new IllegalStateException("A change has not reached " + rig.kind + " in a minute");
      }
    }
    return millis;
  }
}
