package io.cdcsink.kafka.internal.consumer;

import static java.util.Objects.requireNonNull;

import io.cdcsink.kafka.internal.offsets.StopOffsets;
import io.cdcsink.source.Page;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes one read's pages out of many small polls. Kafka limits a poll in records and a fetch in
 * compressed bytes, so only this class bounds a read in the bytes that it takes in memory (G6).
 */
final class PageCollector {
  private static final long MAX_BYTES = 4 << 20;

  private final Map<TopicPartition, AssignedPartition> started;
  private final StopOffsets stops;
  private final int maxRecords;
  private final Map<AssignedPartition, PageBuilder> pages = new LinkedHashMap<>();
  private int records;
  private long bytes;

  /** {@code started} is live: any poll can change it. */
  PageCollector(Map<TopicPartition, AssignedPartition> started, StopOffsets stops, int maxRecords) {
    this.maxRecords = maxRecords;
    this.started = started;
    this.stops = stops;
  }

  /** Returns whether to poll for more. */
  boolean add(ConsumerRecords<byte[], ?> polled) {
    for (TopicPartition partition : polled.partitions()) {
      PageBuilder page =
          pages.computeIfAbsent(requireNonNull(started.get(partition)), PageBuilder::new);
      long stop = stops.stop(partition);
      for (ConsumerRecord<byte[], ?> record : polled.records(partition)) {
        if (record.offset() < stop) {
          bytes += page.add(record);
        }
      }
    }
    records += polled.count();
    return !polled.isEmpty() && records < maxRecords && bytes < MAX_BYTES;
  }

  /**
   * After the last poll, moves each page's end past the offsets that gave no record, and passes on
   * the ends of the partitions that the fetches reported.
   */
  void finish(Consumer<?, ?> consumer, TopicMonitor monitor) {
    for (AssignedPartition assigned : started.values()) {
      long fetched = FetchPosition.upTo(consumer, assigned.partition, assigned.position);
      if (fetched > assigned.position) {
        pages
            .computeIfAbsent(assigned, PageBuilder::new)
            .skipTo(Math.min(fetched, stops.stop(assigned.partition)));
        consumer
            .currentLag(assigned.partition)
            .ifPresent(lag -> monitor.sawEnd(assigned.name, fetched + lag));
      }
    }
  }

  /** The partitions that were polled from, less the partitions that a later poll took away. */
  List<AssignedPartition> partitions() {
    List<AssignedPartition> polled = new ArrayList<>(pages.keySet());
    polled.removeIf(assigned -> !assigned.equals(started.get(assigned.partition)));
    return polled;
  }

  /** Moves each partition's position past its page. */
  List<Page> takePages() {
    List<Page> taken = new ArrayList<>();
    for (AssignedPartition assigned : partitions()) {
      PageBuilder page = requireNonNull(pages.get(assigned));
      if (page.next() > assigned.position) {
        taken.add(page.build());
        assigned.position = page.next();
      }
    }
    return taken;
  }
}
