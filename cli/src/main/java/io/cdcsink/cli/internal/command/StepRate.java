package io.cdcsink.cli.internal.command;

import java.util.Locale;

/** The rate of a step of long work since it was first heard of, and the time that it has left. */
final class StepRate {
  private String step = "";
  private long firstDone;
  private long firstNanos;

  /** Work that goes on after a kill begins with rows that took no time, so those do not count. */
  void observe(String name, long done, long nanos) {
    if (!name.equals(step) || done < firstDone) {
      step = name;
      firstDone = done;
      firstNanos = nanos;
    }
  }

  /** A total that the step has reached was a wrong estimate, and is left out. */
  String describe(long done, long total, long nanos) {
    double rate = (done - firstDone) * 1e9 / Math.max(1, nanos - firstNanos);
    var line = new StringBuilder(step).append(done == 0 ? "" : ": " + Printer.cell(done));
    if (total > done && done > 0) {
      line.append(" of about ").append(Printer.cell(total));
    }
    if (rate > 0) {
      line.append(", ").append(Printer.cell(Math.round(rate))).append(" a second");
    }
    if (rate > 0 && total > done) {
      long left = Math.round((total - done) / rate);
      line.append(
          String.format(
              Locale.ROOT, ", %d:%02d:%02d left", left / 3600, left / 60 % 60, left % 60));
    }
    return line.toString();
  }
}
