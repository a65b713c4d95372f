package io.cdcsink.cli.internal.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import io.cdcsink.status.RunSummary;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints how a command ended: the result on standard output, an error on standard error. */
final class Report {
  private static final String ROW = "%s  %10s %10s %11s %9s %9s %9s %14s%n";

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean json;

  Report(PrintWriter out, PrintWriter err, boolean json) {
    this.out = out;
    this.err = err;
    this.json = json;
  }

  void invalid(String message) {
    if (json) {
      print(Row.empty().with("status", "invalid").with("error", message));
    }
    complain(message);
  }

  void ended(RunSummary summary, @Nullable String failure) {
    if (json) {
      print(
          Row.empty()
              .with("status", failure == null ? "done" : "failed")
              .with("error", failure)
              .with("records", summary.records())
              .with("skipped", summary.skipped())
              .with("elapsedMillis", summary.elapsed().toMillis())
              .with("sinks", summary.sinks()));
    } else if (failure == null || summary.records() > 0) {
      printTable(summary);
    }
    if (failure != null) {
      complain(failure);
    }
  }

  private void printTable(RunSummary summary) {
    out.printf(
        Locale.ROOT,
        "Read %,d records in %.1f s; %,d held no row change.%n%n",
        summary.records(),
        summary.elapsed().toMillis() / 1000.0,
        summary.skipped());
    int width = summary.sinks().keySet().stream().mapToInt(String::length).reduce(4, Math::max);
    out.printf(
        ROW,
        pad("sink", width),
        "read",
        "applied",
        "superseded",
        "replayed",
        "stale",
        "filtered",
        "dead-lettered");
    summary
        .sinks()
        .forEach(
            (name, s) ->
                out.printf(
                    ROW,
                    pad(name, width),
                    count(s.read()),
                    count(s.applied()),
                    count(s.superseded()),
                    count(s.replayed()),
                    count(s.stale()),
                    count(s.filtered()),
                    count(s.deadLettered())));
    summary
        .sinks()
        .forEach(
            (name, s) -> {
              if (s.unfinished() > 0) {
                out.printf(
                    "%s left %s unfinished, to be read again.%n", name, count(s.unfinished()));
              }
            });
    out.flush();
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(width - text.length());
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  private void print(Row result) {
    out.println(new String(result.toJson(), UTF_8));
    out.flush();
  }

  private void complain(String message) {
    err.println("cdcsink: " + message);
    err.flush();
  }
}
