package io.cdcsink.internal.engine.delivery;

import java.time.Instant;

/** The part of a lane's state that flow control reads. */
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
