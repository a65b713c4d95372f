package io.cdcsink.kafka.sink.internal.topic;

import static java.util.Objects.requireNonNull;

import io.cdcsink.kafka.sink.internal.client.RangeReader;
import io.cdcsink.kafka.sink.internal.client.RangeReader.Range;
import io.cdcsink.kafka.sink.internal.record.Layout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** One transaction's records, and the check of what other writers put before them. */
final class Attempt {
  private final List<ProducerRecord<byte[], byte[]>> records;
  private final Map<String, LocalTopic> topics;
  private final Map<TopicPartition, Sent> sent = new HashMap<>();

  /** The records in one partition, with their offsets. */
  private static final class Sent {
    final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    final List<Long> offsets = new ArrayList<>();
    boolean alone;

    long last() {
      return offsets.get(offsets.size() - 1);
    }
  }

  Attempt(List<ProducerRecord<byte[], byte[]>> records, Map<String, LocalTopic> topics) {
    this.records = records;
    this.topics = topics;
  }

  /**
   * Whether no record of the same keys, and no truncate, came between the local copy and these
   * places. A record whose transaction is still open counts, so two writers never wait for each
   * other.
   */
  boolean isUnopposed(List<RecordMetadata> places, RangeReader uncommitted) {
    for (int i = 0; i < places.size(); i++) {
      RecordMetadata place = places.get(i);
      Sent own =
          sent.computeIfAbsent(
              new TopicPartition(place.topic(), place.partition()), p -> new Sent());
      own.records.add(records.get(i));
      own.offsets.add(place.offset());
    }
    Map<TopicPartition, Range> shared = new HashMap<>();
    for (Map.Entry<TopicPartition, Sent> entry : sent.entrySet()) {
      Sent own = entry.getValue();
      LocalTopic.Position position = positionOf(entry.getKey());
      if (own.offsets.get(0) < position.next) {
        return false; // the topic has just been created again
      }
      own.alone = own.last() + 1 == position.expected() + own.offsets.size();
      if (!own.alone) {
        shared.put(entry.getKey(), new Range(position.next, own.last()));
      }
    }
    return shared.isEmpty() || !findConflict(shared, uncommitted);
  }

  private boolean findConflict(Map<TopicPartition, Range> shared, RangeReader uncommitted) {
    Map<List<Object>, Long> offsetsByKey = new HashMap<>();
    for (TopicPartition partition : shared.keySet()) {
      Sent own = requireNonNull(sent.get(partition));
      for (int i = 0; i < own.records.size(); i++) {
        offsetsByKey.put(
            List.of(partition, ByteBuffer.wrap(own.records.get(i).key())), own.offsets.get(i));
      }
    }
    var found = new AtomicBoolean();
    uncommitted.read(
        shared,
        record -> {
          var partition = new TopicPartition(record.topic(), record.partition());
          List<Long> ownOffsets = requireNonNull(sent.get(partition)).offsets;
          byte[] key = record.key();
          if (key != null
              && Collections.binarySearch(ownOffsets, record.offset()) < 0
              && (Layout.isTruncate(key)
                  || record.offset()
                      < offsetsByKey.getOrDefault(List.of(partition, ByteBuffer.wrap(key)), -1L))) {
            found.set(true);
          }
        });
    return found.get();
  }

  /** After the commit, spares a lone writer the reading of its own records. */
  void remember() {
    sent.forEach(
        (partition, own) -> {
          if (own.alone) {
            LocalTopic topic = requireNonNull(topics.get(partition.topic()));
            for (int i = 0; i < own.records.size(); i++) {
              topic.addOwn(partition.partition(), own.offsets.get(i), own.records.get(i));
            }
            positionOf(partition).markerFollows = true;
          }
        });
  }

  private LocalTopic.Position positionOf(TopicPartition partition) {
    return requireNonNull(topics.get(partition.topic())).position(partition.partition());
  }
}
