package io.cdcsink.kafka.sink.internal.topic;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Formats;
import io.cdcsink.kafka.sink.internal.client.RangeReader;
import io.cdcsink.kafka.sink.internal.client.Topics;
import io.cdcsink.kafka.sink.internal.record.ChangeRecord;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import io.cdcsink.sink.Guard;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** One topic as compaction would leave it, up to a position in each partition. Not thread-safe. */
final class LocalTopic {
  final String name;
  final String id;
  final LocalRecords records;
  private final Layout layout;
  private final Decoder decoder;
  private final Map<Table, Guard> floors = new HashMap<>();
  private final List<Position> positions = new ArrayList<>();

  /** How far a partition is known. */
  static final class Position {
    long next;

    /**
     * Whether one offset from {@link #next} on is the commit marker of this writer's last write.
     */
    boolean markerFollows;

    /** The offset of this writer's next record, if nobody else has written. */
    long expected() {
      return next + (markerFollows ? 1 : 0);
    }
  }

  LocalTopic(Topics.Topic topic, int number, DiskMap map, RangeReader committed, Layout layout) {
    name = topic.name();
    id = topic.id();
    records = new LocalRecords(name, number, map, committed, partition -> position(partition).next);
    this.layout = layout;
    decoder = Formats.cdcsink().decoder(name, null);
  }

  int partitions() {
    return positions.size();
  }

  Position position(int partition) {
    while (positions.size() <= partition) {
      positions.add(new Position());
    }
    return positions.get(partition);
  }

  /** Takes in a partition's next committed record. */
  void add(int partition, long offset, byte @Nullable [] key, byte[] envelope) {
    if (key != null && !Layout.isTruncate(key)) {
      records.put(partition, key, envelope);
    } else if (key != null) {
      Change truncate = decode(envelope);
      if (truncate != null) {
        floors.merge(truncate.table(), Guard.of(truncate), LocalTopic::higher);
      }
    }
    pass(partition, offset);
  }

  /** Takes in a record that this writer has committed. */
  void addOwn(int partition, long offset, ProducerRecord<byte[], byte[]> record) {
    if (record instanceof ChangeRecord sent
        && records.putStub(partition, offset, record.key(), sent.change())) {
      pass(partition, offset);
    } else {
      add(partition, offset, record.key(), Layout.envelope(record.value(), record.headers()));
    }
  }

  private void pass(int partition, long offset) {
    Position position = position(partition);
    position.next = offset + 1;
    position.markerFollows = false;
  }

  /** Null if the key has no record of ours. */
  @Nullable Guard guard(byte[] key) {
    Version ofStub = records.versionOfStub(key);
    if (ofStub != null) {
      return new Guard(ofStub, null, false);
    }
    Change last = change(records.get(key));
    return last == null ? null : Guard.of(last);
  }

  /** A key stays in its partition when the topic gains more, or compaction would keep it twice. */
  int partitionOf(byte[] key, DiskMap.@Nullable Stored stored) {
    return stored != null
        ? stored.partition()
        : Utils.toPositive(Utils.murmur2(key)) % partitions();
  }

  /** The stored change; null if there is none, or if something else wrote the record. */
  @Nullable Change change(DiskMap.@Nullable Stored stored) {
    return stored == null ? null : decode(stored.value());
  }

  private @Nullable Change decode(byte[] envelope) {
    try {
      List<Change> changes =
          envelope.length == 0
              ? List.of()
              : decoder.decode(new SourceRecord(name, 0, null, envelope, List.of()));
      return changes.isEmpty() ? null : changes.get(0);
    } catch (BadChangeException notOurs) {
      return null;
    }
  }

  /** The guard of the table's last truncate. */
  @Nullable Guard floor(Table table) {
    Guard floor = null;
    for (Map.Entry<Table, Guard> entry : floors.entrySet()) {
      if (layout.isSameTable(table, entry.getKey())) {
        floor = floor == null ? entry.getValue() : higher(floor, entry.getValue());
      }
    }
    return floor;
  }

  /** Whether a truncate has removed a stored change, though its record may still be there. */
  boolean isTruncated(Change stored) {
    Guard floor = floor(stored.table());
    return floor != null
        && floor.version().isComparableTo(stored.version())
        && floor.version().compareTo(stored.version()) >= 0;
  }

  private static Guard higher(Guard one, Guard other) {
    return one.version().isComparableTo(other.version())
            && one.version().compareTo(other.version()) >= 0
        ? one
        : other;
  }
}
