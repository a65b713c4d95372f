package io.cdcsink.cli.internal.run;

import io.cdcsink.RunningPipeline;
import io.cdcsink.cli.internal.command.Printer;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Schedulers;

/** Shows how a run is going: one changing line on a terminal, else a line a minute. */
final class RunProgress {

  private static final Duration INTERVAL =
      Printer.TERMINAL ? Duration.ofMillis(500) : Duration.ofMinutes(1);

  private final RunningPipeline running;
  private final Printer out;
  private long lastRecords;
  private boolean ended;

  private RunProgress(RunningPipeline running, Printer out) {
    this.running = running;
    this.out = out;
  }

  static Disposable show(RunningPipeline running, Printer out) {
    var progress = new RunProgress(running, out);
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
    out.progress(
        String.format(
            Locale.ROOT,
            "%s  read %,d (%,d/s)  applied %,d  dead letters %,d  lag %s",
            running.health().state().name().toLowerCase(Locale.ROOT),
            summary.records(),
            (summary.records() - lastRecords) * 1000 / INTERVAL.toMillis(),
            summary.sinks().values().stream().mapToLong(SinkSummary::applied).sum(),
            summary.sinks().values().stream().mapToLong(SinkSummary::deadLettered).sum(),
            lag()));
    lastRecords = summary.records();
  }

  private String lag() {
    long records = running.lag().values().stream().mapToLong(Long::longValue).sum();
    boolean isKnown = running.sinks().values().stream().allMatch(SinkStatus::isLagKnown);
    return records > 0 || isKnown ? String.format(Locale.ROOT, "%,d", records) : "unknown";
  }

  private synchronized void end() {
    ended = true;
    out.flush();
  }
}
