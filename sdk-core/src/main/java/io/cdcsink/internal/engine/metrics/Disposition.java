package io.cdcsink.internal.engine.metrics;

import java.util.Locale;

/** The final result of a change, for one sink (G5). */
public enum Disposition {
  APPLIED,
  SUPERSEDED,
  REPLAYED,
  STALE,
  FILTERED,
  DEAD_LETTERED,
  /** Given back to the source, to be read again. */
  UNFINISHED;

  String tag() {
    return name().toLowerCase(Locale.ROOT);
  }
}
