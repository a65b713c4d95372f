package io.cdcsink.benchmark;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.measure.Meter;
import io.cdcsink.benchmark.measure.Run;
import io.cdcsink.benchmark.measure.Started;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.KeyPattern;
import io.cdcsink.benchmark.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Kafka and one destination, on which sides take turns. */
final class Rig implements AutoCloseable {
  /** Enough records for every partition's first batch to hold one of them. */
  private static final int FIRST_RECORDS = 60;

  private static final Duration FIRST_ROW_TIMEOUT = Duration.ofMinutes(1);

  final Options options;
  final Topics topics;
  final Scenario scenario;
  final Destination destination;
  private final List<ProcessHandle> kafkaProcesses;
  private final List<ProcessHandle> serverProcesses;
  private final Report report;
  private final Map<Side, Map<Workload, Integer>> warmUps = new HashMap<>();

  /** A side's run, and the wrong rows that the run left. */
  record Result(Side side, Run run, int wrongRows) {}

  Rig(Options options, Started<Topics> kafka, Scenario scenario, Report report) throws Exception {
    this.options = options;
    this.scenario = scenario;
    this.report = report;
    topics = kafka.server();
    kafkaProcesses = kafka.processes();
    Started<Destination> started = Started.by(scenario::start);
    destination = started.server();
    serverProcesses = started.processes();
  }

  Workload workload(KeyPattern pattern) {
    return Workload.of(pattern, requireNonNullElse(options.changes, scenario.changes))
        .withSchemas(scenario.schemas);
  }

  /** Runs into an empty destination, timed from the first row there to the last commit. */
  Result cold(Side side, Workload workload) throws Exception {
    ChangeLog log = topics.filled(workload);
    destination.reset(workload);
    Job job = job(workload, false, destination.url());
    Meter meter = begin(side, job);
    awaitFirstRow(log);
    meter.restartClock();
    return check(side, job, log, finish(side, job, meter));
  }

  Result warm(Side side, Workload workload) throws Exception {
    return warm(side, workload, destination.url());
  }

  /**
   * Runs into an empty destination until a run is warm, or the side has used up its warm-ups. Each
   * workload has its own, since each takes other paths through the code.
   */
  Result warm(Side side, Workload workload, String url) throws Exception {
    ChangeLog log = topics.filled(workload);
    Map<Workload, Integer> used = warmUps.computeIfAbsent(side, first -> new HashMap<>());
    while (true) {
      destination.reset(workload);
      Job job = job(workload, false, url);
      Run run = finish(side, job, begin(side, job));
      if (used.merge(workload, run.isWarm() ? 0 : 1, Integer::sum) > options.warmUps
          || run.isWarm()) {
        return check(side, job, log, run);
      }
      progress(side, job, "warm-up: " + run);
      side.end(job);
    }
  }

  /** Runs once, over the rows that the destination already holds. */
  Result withoutReset(Side side, Workload workload) throws Exception {
    ChangeLog log = topics.filled(workload);
    Job job = job(workload, false, destination.url());
    return check(side, job, log, finish(side, job, begin(side, job)));
  }

  Job job(Workload workload, boolean live, String url) {
    String recording =
        options.recordings == null || live
            ? null
            : options.recordings.resolve(scenario + "-" + workload.name() + ".jfr").toString();
    return new Job(
        topics.servers(), "run-" + UUID.randomUUID(), workload, live, scenario, url, recording);
  }

  /** Starts the job, and measures from the first records that the side gets. */
  Meter begin(Side side, Job job) throws Exception {
    side.begin(job);
    side.jvm().await(Signals.READING + job.group());
    return new Meter(side.jvm().process(), serverProcesses, kafkaProcesses);
  }

  /** Measures up to the commit of the last record. */
  Run finish(Side side, Job job, Meter meter) throws InterruptedException {
    side.jvm().await(Signals.COMMITTED + job.group() + " " + job.workload().changes());
    return meter.stop(job.workload().changes());
  }

  /** Checks every row, while the side closes its connections. */
  Result check(Side side, Job job, ChangeLog log, Run run) throws Exception {
    int wrongRows = destination.wrongRows(log);
    side.end(job);
    progress(side, job, run + "; " + wrongRows + " wrong rows");
    if (side.isOurs() && wrongRows > 0) {
      report.fail(
          "cdcsink left %d wrong rows in %s, on %s"
              .formatted(wrongRows, scenario, job.workload().name()));
    }
    return new Result(side, run, wrongRows);
  }

  private void awaitFirstRow(ChangeLog log) throws Exception {
    List<Integer> keys =
        IntStream.range(0, FIRST_RECORDS).map(log::keyAt).distinct().boxed().toList();
    Instant deadline = Instant.now().plus(FIRST_ROW_TIMEOUT);
    while (destination.read(log.workload().tableOf(0), keys).isEmpty()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("No row has reached " + scenario + " in a minute");
      }
      Thread.sleep(10);
    }
  }

  private void progress(Side side, Job job, String text) {
    System.err.printf(
        "%tT %s, %s, %s: %s%n",
        LocalTime.now(ZoneId.systemDefault()), scenario, job.workload().name(), side.name(), text);
  }

  @Override
  public void close() {
    destination.close();
  }
}
