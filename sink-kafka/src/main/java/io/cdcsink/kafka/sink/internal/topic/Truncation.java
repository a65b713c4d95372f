package io.cdcsink.kafka.sink.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.sink.internal.record.Envelopes;
import io.cdcsink.kafka.sink.internal.record.Layout;
import io.cdcsink.kafka.sink.internal.store.DiskMap;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Publishes a truncate, and then a null value for each row that it removes. Blocks. */
public record Truncation(TopicLog log, Change truncate) {
  private static final int PAGE = 5_000;

  public void run() {
    String topic = log.layout.topic(truncate);
    log.append(Set.of(topic), copies -> announcements(requireNonNull(copies.get(topic))));
    // From here on no writer can add an older row, so one pass finds them all.
    for (long[] page = {DiskMap.START, DiskMap.START}; page[0] >= 0; page[0] = page[1]) {
      log.append(
          Set.of(topic),
          copies -> {
            List<ProducerRecord<byte[], byte[]>> removals = new ArrayList<>();
            page[1] = addRemovals(requireNonNull(copies.get(topic)), page[0], removals);
            return removals;
          });
    }
  }

  /** One for each partition, where any writer that has not heard of the truncate will meet it. */
  private List<ProducerRecord<byte[], byte[]>> announcements(LocalTopic topic) {
    Guard floor = topic.floor(truncate.table());
    if (floor != null && compare(floor.version()) >= 0) {
      return List.of();
    }
    byte[] key = log.layout.key(truncate).getBytes(UTF_8);
    byte[] envelope = Envelopes.write(truncate);
    return IntStream.range(0, topic.partitions())
        .mapToObj(partition -> log.layout.record(topic.name, partition, key, truncate, envelope))
        .toList();
  }

  private long addRemovals(
      LocalTopic topic, long from, List<ProducerRecord<byte[], byte[]>> removals) {
    return topic.records.scan(
        from,
        PAGE,
        stored -> {
          Change last = topic.change(stored);
          if (last != null
              && log.layout.isSameTable(truncate.table(), last.table())
              && compare(last.version()) <= 0) {
            removals.add(
                Layout.nullRecord(topic.name, stored.partition(), stored.key(), new byte[0]));
          }
        });
  }

  private int compare(Version stored) {
    if (!stored.isComparableTo(truncate.version())) {
      throw new SetupException(
          ("Versions of two schemes met in a truncate of %s: the topic has %s and the truncate has %s."
                  + " Declare a new epoch at the source time when the stream's format changed.")
              .formatted(truncate.table(), stored, truncate.version()));
    }
    return stored.compareTo(truncate.version());
  }
}
