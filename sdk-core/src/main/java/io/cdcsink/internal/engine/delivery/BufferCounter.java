package io.cdcsink.internal.engine.delivery;

import io.cdcsink.sink.Delivery;

/** The changes and bytes that one sink's buffer holds (G6). */
final class BufferCounter {
  /**
   * A replaced change is only a count. This charge for it limits how far the checkpoint can fall
   * behind on hot keys, and so how much is read again after a crash.
   */
  private static final int REPLACED_CHANGE_BYTES = 48;

  private long records;
  private long recordBytes;
  private long replaced;

  void add(int moreRecords, long moreBytes) {
    records += moreRecords;
    recordBytes += moreBytes;
  }

  void addReplaced(int changes) {
    replaced += changes;
  }

  BufferUse use(Delivery limits) {
    long bytes = recordBytes + replaced * REPLACED_CHANGE_BYTES;
    double fullness =
        Math.max((double) records / limits.bufferRecords(), (double) bytes / limits.bufferBytes());
    return new BufferUse(records, replaced, bytes, fullness);
  }
}
