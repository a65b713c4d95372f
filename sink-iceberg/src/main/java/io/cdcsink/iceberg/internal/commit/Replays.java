package io.cdcsink.iceberg.internal.commit;

import static io.cdcsink.iceberg.internal.column.HistoryColumns.KEY;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.OPERATION;
import static io.cdcsink.iceberg.internal.column.HistoryColumns.POSITION;

import io.cdcsink.change.Operation;
import io.cdcsink.iceberg.internal.catalog.DataFiles;
import io.cdcsink.iceberg.internal.catalog.Warehouse;
import io.cdcsink.iceberg.internal.column.HistoryColumns;
import io.cdcsink.iceberg.internal.stage.StagedChange;
import io.cdcsink.iceberg.internal.stage.StagedTable;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.util.Utf8;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Finds the staged changes that repeat an earlier staged change or a row of the history. It keeps a
 * 128-bit hash of each staged change, and reads only the files whose bounds overlap the stage's.
 */
final class Replays {
  private final BitSet replayed = new BitSet();
  private final long[] hashes;

  /** An open-addressed table of the changes' indexes, plus one. */
  private final int[] buckets;

  private final Bounds positions = new Bounds();
  private final Bounds keys = new Bounds();
  private final Set<String> filesRead = new HashSet<>();

  private static final class Bounds {
    @Nullable Utf8 lowest;
    @Nullable Utf8 highest;

    void add(Utf8 text) {
      lowest = lowest == null || text.compareTo(lowest) < 0 ? text : lowest;
      highest = highest == null || text.compareTo(highest) > 0 ? text : highest;
    }

    Expression on(String column) {
      return Expressions.and(
          Expressions.greaterThanOrEqual(column, String.valueOf(lowest)),
          Expressions.lessThanOrEqual(column, String.valueOf(highest)));
    }
  }

  Replays(StagedTable staged) {
    hashes = new long[2 * staged.size()];
    buckets = new int[2 * staged.size() + 1];
    staged.forEach(this::add);
  }

  private void add(StagedChange change) {
    long[] hash = hash(change.operation(), change.key(), change.position());
    int bucket = bucketOf(hash);
    if (buckets[bucket] != 0) {
      replayed.set(change.index());
      return;
    }
    buckets[bucket] = change.index() + 1;
    System.arraycopy(hash, 0, hashes, 2 * change.index(), 2);
    positions.add(change.position());
    keys.add(change.key());
  }

  /** Looks through the table's files that it has not read yet. */
  void findIn(Warehouse warehouse, Table table) {
    Expression overlap = Expressions.and(positions.on(POSITION), keys.on(KEY));
    Schema columns = table.schema().select(OPERATION, KEY, POSITION);
    int operation = HistoryColumns.indexIn(columns, OPERATION);
    int key = HistoryColumns.indexIn(columns, KEY);
    int position = HistoryColumns.indexIn(columns, POSITION);
    Consumer<StructLike> match =
        row -> {
          long[] hash =
              hash(
                  HistoryColumns.operationOf(row.get(operation, String.class)),
                  new Utf8(row.get(key, String.class)),
                  new Utf8(row.get(position, String.class)));
          int found = buckets[bucketOf(hash)];
          if (found != 0) {
            replayed.set(found - 1);
          }
        };
    DataFiles.forEach(
        warehouse,
        table,
        overlap,
        task -> {
          if (!hasRead(task.file())) {
            DataFiles.read(table, task.file(), columns, overlap, match);
            filesRead.add(task.file().location());
          }
        });
  }

  boolean hasRead(DataFile file) {
    return filesRead.contains(file.location());
  }

  /** By the index of a staged change. */
  BitSet found() {
    return replayed;
  }

  /** The bucket that has the hash, or the free one where it belongs. */
  private int bucketOf(long[] hash) {
    int bucket = Math.floorMod(hash[0], buckets.length);
    while (buckets[bucket] != 0) {
      int at = 2 * (buckets[bucket] - 1);
      if (hashes[at] == hash[0] && hashes[at + 1] == hash[1]) {
        break;
      }
      bucket = (bucket + 1) % buckets.length;
    }
    return bucket;
  }

  private static long[] hash(Operation operation, Utf8 key, Utf8 position) {
    var bytes = new byte[1 + Integer.BYTES + key.getByteLength() + position.getByteLength()];
    ByteBuffer.wrap(bytes)
        .put((byte) operation.name().charAt(0))
        .putInt(key.getByteLength())
        .put(key.getBytes(), 0, key.getByteLength())
        .put(position.getBytes(), 0, position.getByteLength());
    return MurmurHash3.hash128x64(bytes);
  }
}
