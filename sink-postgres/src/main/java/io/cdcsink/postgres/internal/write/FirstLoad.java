package io.cdcsink.postgres.internal.write;

/**
 * Predicts that a batch has only new keys, so that it can use plain inserts, which cost the server
 * less than upserts. A wrong guess costs a second try and an error in the server's log, so each one
 * doubles the run of new batches that the next guess needs. Thread-safe.
 */
final class FirstLoad {
  /** A smaller batch saves too little, and says too little about the next. */
  private static final int MIN_WRITES = 100;

  private long newBatches;
  private long neededBatches = 1;

  synchronized boolean expectsNewKeys(int writes) {
    return writes >= MIN_WRITES && newBatches >= neededBatches;
  }

  synchronized void observe(int writes, int newKeys) {
    if (newKeys < writes) {
      newBatches = 0;
    } else if (writes >= MIN_WRITES) {
      newBatches++;
    }
  }

  synchronized void recordConflict() {
    newBatches = 0;
    neededBatches = Math.min(2 * neededBatches, Integer.MAX_VALUE);
  }
}
