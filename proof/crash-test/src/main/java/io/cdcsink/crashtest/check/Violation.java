package io.cdcsink.crashtest.check;

import java.util.Locale;

/** The ways in which a run can break a guarantee. */
public enum Violation {
  /** A checkpoint passed a change that a copy or the counter lacks (G1, G3). */
  LOST,
  /** A row went back to an older version (G2). */
  ROLLED_BACK,
  /** A deleted row came back (G2). */
  RESURRECTED,
  /** A row that the source never had (G3). */
  WRONG,
  /** The handler had its effect again (G4). */
  COUNTED_TWICE,
  /** A consumer ended by itself or badly, or work did not resume (G5, G6, G7). */
  STOPPED;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
