package io.cdcsink.kafka.sink.internal.topic;

import io.cdcsink.change.Version;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a row's record in the local copy, at a fraction of the record's size. In the map, a
 * negative partition tells a stub from a record.
 */
record Stub(int partition, long offset, Version version) {

  /** Null for a record. A topic's stubs share one scheme. */
  static @Nullable Stub in(DiskMap.@Nullable Stored stored, String scheme) {
    if (stored == null || stored.partition() >= 0) {
      return null;
    }
    LongBuffer words = ByteBuffer.wrap(stored.value()).asLongBuffer();
    long[] parts = new long[words.capacity() - 2];
    words.get(2, parts);
    return new Stub(
        ~stored.partition(), words.get(0), Version.of(scheme, parts).inEpoch(words.get(1)));
  }

  void putInto(DiskMap records, int topic, byte[] key) {
    long[] parts = version.parts();
    var bytes = ByteBuffer.allocate(Long.BYTES * (2 + parts.length));
    bytes.putLong(offset).putLong(version.epoch());
    for (long part : parts) {
      bytes.putLong(part);
    }
    records.put(topic, key, ~partition, bytes.array());
  }
}
