package io.cdcsink.internal.engine.delivery;

import java.time.Instant;

/** What flow control needs to know of a lane. */
public interface LaneState {
  /** How many changes could go into the next batches. */
  int readyCount();

  /** Whether any change waits to be tried again. */
  boolean hasWaiting();

  /** Whether every change does, if there are any. */
  boolean isOnlyWaiting();

  boolean isInOutage();

  Instant lastWriteEnded();
}
