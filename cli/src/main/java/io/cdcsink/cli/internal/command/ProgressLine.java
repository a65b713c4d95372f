package io.cdcsink.cli.internal.command;

import java.io.PrintWriter;

/** One changing line on a terminal, and else one line after another. Thread-safe. */
final class ProgressLine {
  // The launcher can tell whether standard error is a terminal. Java cannot.
  static final boolean TERMINAL = Boolean.getBoolean("cdcsink.terminal");

  private static final String CLEAR_LINE = "\033[K";

  private final PrintWriter err;
  private boolean shown;

  ProgressLine(PrintWriter err) {
    this.err = err;
  }

  synchronized void show(String line) {
    shown = TERMINAL;
    // The cursor goes back to the start, so that a log line takes this one's place.
    err.print(TERMINAL ? CLEAR_LINE + line + "\r" : line + System.lineSeparator());
    err.flush();
  }

  synchronized void clear() {
    if (shown) {
      shown = false;
      err.print(CLEAR_LINE);
      err.flush();
    }
  }
}
