package io.cdcsink.benchmark;

import static java.util.stream.Collectors.joining;

import io.cdcsink.benchmark.side.Side;
import io.cdcsink.benchmark.workload.Workload;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Prints Markdown tables as the figures come, and remembers whether cdcsink left a wrong row. */
final class Report {
  private final PrintStream out;
  private boolean failed;

  Report(PrintStream out) {
    this.out = out;
  }

  boolean hasFailed() {
    return failed;
  }

  void table(String title, String... columns) {
    out.printf("%n### %s%n%n", title);
    row((Object[]) columns);
    out.println("|---".repeat(columns.length) + "|");
  }

  void row(Object... cells) {
    out.println(
        Stream.of(cells)
            .map(
                cell ->
                    cell instanceof Double number
                        ? String.format(Locale.ROOT, "%.2f", number)
                        : cell.toString())
            .collect(joining(" | ", "| ", " |")));
  }

  /** Whether a run's figures may be shown. One of ours with a wrong row fails the benchmark. */
  boolean counts(Side side, int wrongRows) {
    boolean counts = !side.isOurs() || wrongRows == 0;
    if (!counts) {
      failed = true;
      row(side.name() + " left " + wrongRows + " wrong rows, so that run does not count");
    }
    return counts;
  }

  void speedTable(String title) {
    table(
        title,
        "Workload",
        "Side",
        "Runs",
        "Thousand changes a second",
        "cdcsink's ratio",
        "CPU s",
        "CPU µs a change",
        "Destination's CPU µs a change",
        "Peak MB",
        "Wrong rows",
        "Other load");
  }

  /** A row for each side. The first is cdcsink. */
  void speeds(String label, Workload workload, Map<Side, List<Rig.Run>> runsBySide) {
    double ours = Double.NaN;
    boolean first = true;
    for (Map.Entry<Side, List<Rig.Run>> entry : runsBySide.entrySet()) {
      Side side = entry.getKey();
      List<Rig.Run> runs =
          entry.getValue().stream().filter(run -> counts(side, run.wrongRows())).toList();
      if (!runs.isEmpty()) {
        Sample rate = Sample.of(runs, run -> workload.changes() / run.seconds() / 1e3);
        ours = first ? rate.median() : ours;
        double cpu = Sample.of(runs, Rig.Run::cpu).median();
        double micros = 1e6 / workload.changes();
        row(
            label,
            side.name(),
            runs.size(),
            rate,
            first ? "" : ours / rate.median(),
            cpu,
            cpu * micros,
            Sample.of(runs, Rig.Run::destinationCpu).median() * micros,
            Math.round(Sample.of(runs, Rig.Run::peakMegabytes).max()),
            Math.round(Sample.of(runs, Rig.Run::wrongRows).max()),
            Sample.of(runs, Rig.Run::otherLoad).max());
      }
      first = false;
    }
  }
}
