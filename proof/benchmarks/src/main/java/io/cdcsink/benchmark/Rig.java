package io.cdcsink.benchmark;

import io.cdcsink.benchmark.destination.Destination;
import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.side.Sides;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import io.cdcsink.benchmark.workload.ChangeLog;
import io.cdcsink.benchmark.workload.Workload;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Kafka and one destination, on which sides take turns. */
final class Rig implements AutoCloseable {
  final Options options;
  final Topics topics;
  final Destination.Kind kind;
  final Destination destination;
  private final List<ProcessHandle> servers;

  /**
   * One run's figures.
   *
   * @param otherLoad the cores that programs other than the benchmark's kept busy
   */
  record Run(
      double seconds,
      double cpu,
      double destinationCpu,
      double peakMegabytes,
      double otherLoad,
      int wrongRows) {}

  Rig(Options options, Topics topics, Destination.Kind kind) throws Exception {
    this.options = options;
    this.topics = topics;
    this.kind = kind;
    List<ProcessHandle> before = ProcessHandle.current().children().toList();
    destination = kind.start();
    servers = ProcessHandle.current().children().filter(child -> !before.contains(child)).toList();
  }

  /** cdcsink, and those asked for with --tuned. */
  Sides ours(String heap) throws IOException {
    var sides =
        new Sides(
            topics.servers(),
            Stream.concat(Stream.of("-Xmx" + heap), options.jvmOptions.stream()).toList());
    sides.addOurs("");
    for (String tuning : options.tunings) {
      sides.addOurs(tuning);
    }
    return sides;
  }

  /** Ours, and the peers that can read such a stream into this destination. */
  Sides everyone(boolean schemas) throws IOException, InterruptedException {
    Sides sides = ours(options.heap);
    if (options.against.contains(Options.Peer.DEBEZIUM)
        && kind == Destination.Kind.POSTGRES
        && schemas) {
      sides.addDebezium();
    }
    if (options.against.contains(Options.Peer.PLAIN)) {
      sides.addPlainLoop();
    }
    if (options.against.contains(Options.Peer.UNMARKED)) {
      sides.addUnmarked();
    }
    if (options.connect != null) {
      sides.addConnect("Connect sink", options.connect.plugin, options.connect.properties);
    }
    return sides;
  }

  /** Whether its usual stream has schemas. Debezium's sink needs them. */
  boolean schemas() {
    return options.schemas != null ? options.schemas : kind == Destination.Kind.POSTGRES;
  }

  Job job(Workload workload, boolean live) {
    return new Job(
        topics.servers(),
        "run-" + UUID.randomUUID(),
        workload.topics(),
        workload.changes(),
        live,
        workload.schemas(),
        kind,
        destination.url());
  }

  void warmUp(Sides sides, Workload workload) throws Exception {
    for (int i = 0; i < options.warmUps; i++) {
      for (Side side : sides.all()) {
        destination.reset(workload);
        Job job = job(topics.filled(workload).workload(), false);
        side.begin(job);
        finish(side, job);
      }
    }
  }

  void finish(Side side, Job job) throws Exception {
    side.jvm().await(lastCommit(job));
    side.end(job);
  }

  private static String lastCommit(Job job) {
    return Signals.COMMITTED + job.group() + " " + job.changes();
  }

  /** Runs the workload into an empty destination. */
  Run run(Side side, Workload workload) throws Exception {
    destination.reset(workload);
    return runOverWhatIsThere(side, workload);
  }

  /** Timed from the first records that the side gets to the commit of the last. */
  Run runOverWhatIsThere(Side side, Workload workload) throws Exception {
    ChangeLog log = topics.filled(workload);
    Job job = job(workload, false);
    ProcessHandle process = side.jvm().process();
    side.begin(job);
    side.jvm().await(Signals.READING + job.group());
    Meter start = meter(process);
    side.jvm().await(lastCommit(job));
    Meter end = meter(process);
    side.end(job);
    double seconds = end.time - start.time;
    var run =
        new Run(
            seconds,
            end.side - start.side,
            end.destination - start.destination,
            Usage.peakMegabytes(process),
            Math.max(0, end.others - start.others) / seconds,
            destination.wrongRows(log));
    System.err.printf(
        "%s, %s, %s: %.2f s, %.2f CPU s, %d wrong%n",
        kind, workload.label(), side.name(), seconds, run.cpu, run.wrongRows);
    return run;
  }

  private record Meter(double time, double side, double destination, double others) {}

  private Meter meter(ProcessHandle side) {
    return new Meter(
        System.nanoTime() / 1e9,
        Usage.cpuSeconds(side),
        servers.stream().mapToDouble(Usage::cpuSeconds).sum(),
        Usage.machineCpuSeconds() - Usage.cpuSeconds(ProcessHandle.current()));
  }

  @Override
  public void close() {
    destination.close();
  }
}
