package io.cdcsink.benchmark;

import static java.util.stream.Collectors.joining;

import io.cdcsink.benchmark.destination.Scenario;
import io.cdcsink.benchmark.measure.Run;
import io.cdcsink.benchmark.measure.Sample;
import io.cdcsink.benchmark.workload.Workload;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Prints Markdown tables as the figures come, and remembers whether cdcsink left a wrong row. */
final class Report {
  private final PrintStream out;
  private List<String> columns = List.of();
  private boolean failed;

  Report(PrintStream out) {
    this.out = out;
  }

  boolean hasFailed() {
    return failed;
  }

  void fail(String reason) {
    failed = true;
    columns = List.of();
    out.printf("%n**%s, so the next figures do not count.**%n", reason);
  }

  /** Starts a table, unless the last table has the same columns. */
  void table(String... names) {
    if (!columns.equals(List.of(names))) {
      columns = List.of(names);
      out.println();
      row(columns.toArray());
      out.println("|---".repeat(names.length) + "|");
    }
  }

  void row(Object... cells) {
    out.println(Stream.of(cells).map(String::valueOf).collect(joining(" | ", "| ", " |")));
  }

  /** One row of medians. The peer's cells are empty when the peer has no results. */
  void rates(
      Scenario scenario,
      String label,
      Workload workload,
      List<Rig.Result> ours,
      String peerName,
      List<Rig.Result> peer) {
    table(
        "Into",
        "Case",
        "Workload",
        "Changes",
        "cdcsink, thousands a second",
        "Against",
        "Its rate",
        "Ratio",
        "cdcsink's CPU µs",
        "Server's",
        "Kafka's",
        "Peer's CPU µs, server's, Kafka's",
        "JIT %",
        "Peak MB",
        "Wrong rows",
        "Other load");
    ToDoubleFunction<Run> rate = run -> run.changesPerSecond() / 1e3;
    List<List<Rig.Result>> both = peer.isEmpty() ? List.of(ours) : List.of(ours, peer);
    row(
        scenario,
        label,
        workload.name(),
        workload.changes(),
        sample(ours, rate),
        peerName,
        peer.isEmpty() ? "" : sample(peer, rate),
        peer.isEmpty() ? "" : number(sample(ours, rate).median() / sample(peer, rate).median(), 2),
        median(ours, Run::cpu),
        median(ours, Run::serverCpu),
        median(ours, Run::kafkaCpu),
        peer.isEmpty()
            ? ""
            : String.join(
                ", ",
                median(peer, Run::cpu),
                median(peer, Run::serverCpu),
                median(peer, Run::kafkaCpu)),
        highest(both, result -> result.run().jitShare() * 100, 1),
        highest(both, result -> result.run().peakMegabytes(), 0),
        highest(both, Rig.Result::wrongRows, 0),
        highest(both, result -> result.run().otherLoad(), 2));
  }

  private static Sample sample(List<Rig.Result> results, ToDoubleFunction<Run> figure) {
    return Sample.of(results, result -> figure.applyAsDouble(result.run()));
  }

  private static String median(List<Rig.Result> results, ToDoubleFunction<Run> figure) {
    return number(sample(results, figure).median(), 1);
  }

  private static String highest(
      List<List<Rig.Result>> sides, ToDoubleFunction<Rig.Result> figure, int decimals) {
    return sides.stream()
        .map(results -> number(Sample.of(results, figure).max(), decimals))
        .collect(joining(", "));
  }

  /** Empty for a figure that was not measured. */
  static String number(double value, int decimals) {
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, "%." + decimals + "f", value);
  }
}
