package io.cdcsink.cli;

import io.cdcsink.RunningPipeline;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Schedulers;

/** Shows how a run is going: one changing line on a terminal, else a line a minute. */
final class Progress {
  // The launcher can tell whether standard error is a terminal. Java cannot.
  private static final boolean TERMINAL = Boolean.getBoolean("cdcsink.terminal");
  private static final Duration INTERVAL =
      TERMINAL ? Duration.ofMillis(500) : Duration.ofMinutes(1);
  private static final String CLEAR_LINE = "\033[K";

  private final RunningPipeline running;
  private final PrintWriter err;
  private long lastRecords;
  private boolean ended;

  private Progress(RunningPipeline running, PrintWriter err) {
    this.running = running;
    this.err = err;
  }

  static Disposable show(RunningPipeline running, PrintWriter err) {
    var progress = new Progress(running, err);
    long millis = INTERVAL.toMillis();
    return Disposables.composite(
        Schedulers.boundedElastic()
            .schedulePeriodically(progress::print, millis, millis, TimeUnit.MILLISECONDS),
        progress::end);
  }

  private synchronized void print() {
    if (ended) {
      return;
    }
    RunSummary summary = running.summary();
    String line =
        String.format(
            Locale.ROOT,
            "%s  read %,d (%,d/s)  applied %,d  dead letters %,d  lag %,d",
            running.health().state().name().toLowerCase(Locale.ROOT),
            summary.records(),
            (summary.records() - lastRecords) * 1000 / INTERVAL.toMillis(),
            summary.sinks().values().stream().mapToLong(SinkSummary::applied).sum(),
            summary.sinks().values().stream().mapToLong(SinkSummary::deadLettered).sum(),
            running.lag().values().stream().mapToLong(Long::longValue).sum());
    lastRecords = summary.records();
    // The cursor goes back to the start, so that a log line takes this one's place.
    err.print(TERMINAL ? CLEAR_LINE + line + "\r" : line + System.lineSeparator());
    err.flush();
  }

  private synchronized void end() {
    ended = true;
    err.print(TERMINAL ? CLEAR_LINE : "");
    err.flush();
  }
}
