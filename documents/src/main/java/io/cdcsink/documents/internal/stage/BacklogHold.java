package io.cdcsink.documents.internal.stage;

import io.cdcsink.documents.internal.definition.Limits;

/** Holds rendering in a backlog, so that a document is not written once for each of its rows. */
final class BacklogHold {
  /** A backlog has ended once none has been seen for this long. */
  private static final long GAP_MILLIS = 200;

  private final Limits limits;
  private long heldSince = -1;
  private long lastSeen;

  BacklogHold(Limits limits) {
    this.limits = limits;
  }

  boolean holds(long backlog, long now) {
    if (backlog >= limits.backlog()) {
      lastSeen = now;
      heldSince = heldSince < 0 ? now : heldSince;
    } else if (now - lastSeen > GAP_MILLIS) {
      heldSince = -1;
    }
    return heldSince >= 0 && now - heldSince < limits.longestHold().toMillis();
  }

  /** Nothing waits, so a backlog that goes on may hold rendering again. */
  void drained() {
    heldSince = -1;
  }
}
