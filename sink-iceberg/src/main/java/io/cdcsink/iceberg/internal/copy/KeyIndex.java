package io.cdcsink.iceberg.internal.copy;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.iceberg.internal.copy.CurrentRow.Entry;
import io.cdcsink.iceberg.internal.stage.Encoder;
import io.cdcsink.iceberg.internal.stage.TempFile;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A history's rows by key, with hashes for values, in a hash table on disk. Each bucket is a chain
 * of entries in a temporary file, the last one first.
 */
final class KeyIndex implements Closeable {
  private static final int MOST_BUCKETS = 1 << 27;
  private static final int HEAD_BYTES = Long.BYTES + Integer.BYTES;
  private static final int BUFFER_BYTES = 1 << 20;

  private final TempFile file = new TempFile();
  private final Encoder unwritten = new Encoder();

  /** Where each bucket's last entry begins, plus one. */
  private final LongBuffer buckets;

  private final List<String> columns = new ArrayList<>();
  private final Map<String, Integer> columnNumbers = new HashMap<>();
  private @Nullable Entry lastTruncate;

  KeyIndex(long expectedRows) {
    try (var heads = new TempFile()) {
      buckets = heads.mapLongs((int) Math.min(MOST_BUCKETS, expectedRows + 1_024));
    }
  }

  int bucketCount() {
    return buckets.capacity();
  }

  @Nullable Entry lastTruncate() {
    return lastTruncate;
  }

  void addTruncate(Entry truncate) {
    lastTruncate = truncate.isAfter(lastTruncate) ? truncate : lastTruncate;
  }

  void add(Entry entry) {
    int bucket = bucketOf(entry.key());
    int start = unwritten.size();
    unwritten.room(HEAD_BYTES).putLong(buckets.get(bucket)).putInt(0);
    unwritten.text(entry.key());
    unwritten.text(entry.version());
    Instant time = entry.sourceTime();
    unwritten.text(time == null ? "" : time.toString());
    unwritten
        .room(Long.BYTES + 1 + Integer.BYTES)
        .putLong(entry.sequence())
        .put((byte) (entry.isUpsert() ? 1 : 0))
        .putInt(entry.hashes().size());
    entry
        .hashes()
        .forEach(
            (column, hash) ->
                unwritten.room(Integer.BYTES + Long.BYTES).putInt(numberOf(column)).putLong(hash));
    Set<String> set = entry.setColumns();
    unwritten.room(1).put((byte) (set == null ? 0 : 1));
    requireNonNullElse(set, Set.<String>of())
        .forEach(column -> unwritten.room(Integer.BYTES).putInt(numberOf(column)));
    unwritten.room(0).putInt(start + Long.BYTES, unwritten.size() - start - HEAD_BYTES);
    buckets.put(bucket, file.size() + start + 1);
    if (unwritten.size() >= BUFFER_BYTES) {
      flush();
    }
  }

  CurrentRow rowOf(String key) {
    return rowsIn(bucketOf(key)).getOrDefault(key, new CurrentRow());
  }

  /** By key, from the changes after the last truncate. */
  Map<String, CurrentRow> rowsIn(int bucket) {
    flush();
    Map<String, CurrentRow> rows = new HashMap<>();
    for (long next = buckets.get(bucket); next != 0; ) {
      ByteBuffer head = file.read(next - 1, HEAD_BYTES);
      Entry entry = decode(file.read(next - 1 + HEAD_BYTES, head.getInt(Long.BYTES)));
      if (entry.isAfter(lastTruncate)) {
        rows.computeIfAbsent(entry.key(), none -> new CurrentRow()).add(entry);
      }
      next = head.getLong(0);
    }
    return rows;
  }

  private Entry decode(ByteBuffer in) {
    String key = Encoder.readText(in).toString();
    String version = Encoder.readText(in).toString();
    String time = Encoder.readText(in).toString();
    long sequence = in.getLong();
    boolean isUpsert = in.get() != 0;
    Map<String, Long> hashes = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      hashes.put(columns.get(in.getInt()), in.getLong());
    }
    Set<String> set = in.get() == 0 ? null : new HashSet<>();
    while (set != null && in.hasRemaining()) {
      set.add(columns.get(in.getInt()));
    }
    return new Entry(
        key, version, sequence, time.isEmpty() ? null : Instant.parse(time), isUpsert, hashes, set);
  }

  private int numberOf(String column) {
    return columnNumbers.computeIfAbsent(
        column,
        unknown -> {
          columns.add(column);
          return columns.size() - 1;
        });
  }

  private int bucketOf(String key) {
    return Math.floorMod(Digest.of(key), bucketCount());
  }

  private void flush() {
    file.append(unwritten.contents());
    unwritten.cutTo(0);
  }

  @Override
  public void close() {
    file.close();
  }
}
