package io.cdcsink.iceberg.internal.partial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Operation;
import io.cdcsink.iceberg.internal.stage.TempFile;
import java.nio.LongBuffer;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * The keys of one history whose last change to arrive left a row. It is a hash table on disk, of
 * pairs: a key's hash, then twice the sequence of the key's last change, plus one for an upsert.
 * Once the table is full, further keys are unknown. Not thread-safe.
 */
final class LiveKeys {
  /** Above the sequence of every committed change. */
  private static final long FIRST_STAGED = 1L << 61;

  private static final int MOST_BUCKETS = 120_000_000;

  private LongBuffer pairs = allocate(1_024);
  private int keys;
  private long lastTruncate = -1;
  private long nextStaged = FIRST_STAGED;

  boolean contains(String key) {
    long stamp = pairs.get(placeOf(hash(key)) + 1);
    return stamp % 2 == 1 && stamp / 2 > lastTruncate;
  }

  void addStaged(String key, Operation operation) {
    add(key, operation, nextStaged++);
  }

  /** Changes may be added in any order. */
  void add(String key, Operation operation, long sequence) {
    if (operation == Operation.TRUNCATE) {
      lastTruncate = Math.max(lastTruncate, sequence);
      return;
    }
    if (isFull() && buckets() < MOST_BUCKETS) {
      grow();
    }
    long hash = hash(key);
    int place = placeOf(hash);
    if (pairs.get(place) == 0) {
      if (isFull()) {
        return;
      }
      pairs.put(place, hash);
      keys++;
    }
    long stamp = 2 * sequence + (operation.isUpsert() ? 1 : 0);
    pairs.put(place + 1, Math.max(pairs.get(place + 1), stamp));
  }

  private int buckets() {
    return pairs.capacity() / 2;
  }

  private boolean isFull() {
    return keys >= buckets() / 4 * 3;
  }

  private void grow() {
    LongBuffer old = pairs;
    pairs = allocate(Math.min(MOST_BUCKETS, 2 * buckets()));
    for (int from = 0; from < old.capacity(); from += 2) {
      if (old.get(from) != 0) {
        pairs.put(placeOf(old.get(from)), old, from, 2);
      }
    }
  }

  /** The pair that has the hash, or the free pair where the hash belongs. */
  private int placeOf(long hash) {
    int place = 2 * Math.floorMod(hash >> 1, buckets());
    while (pairs.get(place) != 0 && pairs.get(place) != hash) {
      place = (place + 2) % pairs.capacity();
    }
    return place;
  }

  /** Never 0, which marks a free pair. */
  private static long hash(String key) {
    return MurmurHash3.hash128x64(key.getBytes(UTF_8))[0] | 1;
  }

  private static LongBuffer allocate(int buckets) {
    try (var file = new TempFile()) {
      return file.mapLongs(2 * buckets);
    }
  }
}
