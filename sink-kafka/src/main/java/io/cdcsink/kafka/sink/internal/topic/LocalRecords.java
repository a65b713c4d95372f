package io.cdcsink.kafka.sink.internal.topic;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.internal.shared.Versions;
import io.cdcsink.kafka.sink.internal.client.RangeReader;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Each key's last record in one topic. Most streams never need a row again, so a row that this
 * writer sends is kept as a {@link Stub}, and read back from Kafka if it is needed. From then on,
 * rows are kept whole. Its calls block. Not thread-safe.
 */
final class LocalRecords {
  /** A fetch brings about this many records anyway. */
  private static final int READ_BACK_TOGETHER = 1_000;

  private static final byte[] NULL_VALUE = {};

  private final String topic;
  private final int number;
  private final DiskMap records;
  private final RangeReader committed;
  private final IntToLongFunction knownEnds;
  private @Nullable Table tableOfStubs;
  private String schemeOfStubs = "";
  private boolean keepsRows;

  /** {@code number} sets its records apart from those of any other topic in the map. */
  LocalRecords(
      String topic,
      int number,
      DiskMap records,
      RangeReader committed,
      IntToLongFunction knownEnds) {
    this.topic = topic;
    this.number = number;
    this.records = records;
    this.committed = committed;
    this.knownEnds = knownEnds;
  }

  void put(int partition, byte[] key, byte[] envelope) {
    records.put(number, key, partition, envelope);
  }

  /** Keeps a stub for a change that this writer has sent, if one will do, and says whether. */
  boolean putStub(int partition, long offset, byte[] key, Change sent) {
    if (keepsRows || sent.after() == null) {
      return false;
    }
    if (tableOfStubs == null) {
      tableOfStubs = sent.table();
      schemeOfStubs = sent.version().scheme();
    }
    if (!sent.table().equals(tableOfStubs) || !sent.version().scheme().equals(schemeOfStubs)) {
      return false;
    }
    new Stub(partition, offset, sent.version()).putInto(records, number, key);
    return true;
  }

  DiskMap.@Nullable Stored get(byte[] key) {
    return whole(records.get(number, key));
  }

  /** Like {@link #get}, but a row that the change simply replaces may look like a null value. */
  DiskMap.@Nullable Stored getFor(byte[] key, Change change) {
    DiskMap.Stored stored = records.get(number, key);
    Stub stub = Stub.in(stored, schemeOfStubs);
    return stub != null
            && !change.isPartial()
            && change.table().equals(tableOfStubs)
            && Versions.isBefore(stub.version(), change.version())
        ? new DiskMap.Stored(key, stub.partition(), NULL_VALUE)
        : whole(stored);
  }

  /** The version of the key's row, if only a stub is kept of that row. */
  @Nullable Version versionOfStub(byte[] key) {
    Stub stub = Stub.in(records.get(number, key), schemeOfStubs);
    return stub == null ? null : stub.version();
  }

  /** See {@link DiskMap#scan}. */
  long scan(long from, int limit, Consumer<DiskMap.Stored> visitor) {
    return records.scan(
        number,
        from,
        limit,
        stored -> {
          Stub stub = Stub.in(stored, schemeOfStubs);
          if (stub == null) {
            visitor.accept(stored);
          } else {
            readBack(stored.key(), stub);
          }
          return stub == null;
        });
  }

  private DiskMap.@Nullable Stored whole(DiskMap.@Nullable Stored stored) {
    Stub stub = Stub.in(stored, schemeOfStubs);
    if (stored == null || stub == null) {
      return stored;
    }
    readBack(stored.key(), stub);
    return records.get(number, stored.key());
  }

  private void readBack(byte[] key, Stub wanted) {
    keepsRows = true;
    int partition = wanted.partition();
    long from = wanted.offset() - wanted.offset() % READ_BACK_TOGETHER;
    long end = Math.min(from + READ_BACK_TOGETHER, knownEnds.applyAsLong(partition));
    committed.read(
        Map.of(new TopicPartition(topic, partition), new RangeReader.Range(from, end)),
        record -> {
          Stub stub =
              record.key() == null
                  ? null
                  : Stub.in(records.get(number, record.key()), schemeOfStubs);
          if (stub != null && stub.partition() == partition && stub.offset() == record.offset()) {
            put(partition, record.key(), Layout.envelope(record.value(), record.headers()));
          }
        });
    if (versionOfStub(key) != null) {
      put(partition, key, NULL_VALUE); // it has expired, and its guard with it
    }
  }
}
