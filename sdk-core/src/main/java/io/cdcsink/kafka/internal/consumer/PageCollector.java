package io.cdcsink.kafka.internal.consumer;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Header;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.decode.record.SharedSchemaRecord;
import io.cdcsink.kafka.internal.offsets.StopOffsets;
import io.cdcsink.source.Origin;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes one read's pages out of many small polls. Kafka limits a poll in records and a fetch in
 * compressed bytes, so only this stops a read in the bytes that it takes in memory (G6).
 */
public final class PageCollector {
  /** Few, since each may be large. */
  public static final int RECORDS_PER_POLL = 32;

  private static final long MAX_BYTES = 4 << 20;

  private final Map<String, Membership.Owned> started;
  private final StopOffsets stops;
  private final int maxRecords;
  private final Map<Membership.Owned, Growing> growing = new LinkedHashMap<>();
  private int records;
  private long bytes;

  private static final class Growing {
    final List<SourceRecord> records = new ArrayList<>();
    long next;

    void add(SourceRecord record) {
      next = record.offset() + 1;
      records.add(
          SharedSchemaRecord.after(
              records.isEmpty() ? null : records.get(records.size() - 1), record));
    }
  }

  /** {@code started} is live: any poll can change it. */
  PageCollector(Map<String, Membership.Owned> started, StopOffsets stops, int maxRecords) {
    this.maxRecords = maxRecords;
    this.started = started;
    this.stops = stops;
  }

  /** Returns whether to poll for more. */
  public boolean add(ConsumerRecords<byte[], byte[]> polled) {
    for (TopicPartition partition : polled.partitions()) {
      Membership.Owned owned = requireNonNull(started.get(partition.toString()));
      Growing page = growing.computeIfAbsent(owned, first -> new Growing());
      for (ConsumerRecord<byte[], byte[]> polledRecord : polled.records(partition)) {
        if (polledRecord.offset() < stops.stop(partition)) {
          SourceRecord record = convert(polledRecord, owned.log);
          page.add(record);
          bytes += record.size();
        }
      }
    }
    records += polled.count();
    return !polled.isEmpty() && records < maxRecords && bytes < MAX_BYTES;
  }

  /** After the last poll, moves each page's end past the offsets that gave no record. */
  void finish(Consumer<?, ?> consumer) {
    for (Membership.Owned owned : started.values()) {
      long fetched = FetchPosition.upTo(consumer, owned.partition, owned.position);
      if (fetched > owned.position) {
        Growing page = growing.computeIfAbsent(owned, first -> new Growing());
        page.next = Math.max(page.next, Math.min(fetched, stops.stop(owned.partition)));
      }
    }
  }

  /** The records of a partition that lie before {@code next}. */
  static Page page(
      List<ConsumerRecord<byte[], byte[]>> polled,
      TopicPartition partition,
      String topicId,
      long next) {
    String log = logOf(partition, topicId);
    List<SourceRecord> records =
        polled.stream()
            .filter(record -> record.offset() < next)
            .map(record -> convert(record, log))
            .toList();
    return new Page(partition.toString(), records, Position.at(next));
  }

  static String logOf(TopicPartition partition, String topicId) {
    return topicId + "-" + partition.partition();
  }

  private static SourceRecord convert(ConsumerRecord<byte[], byte[]> record, String log) {
    var written = record.headers().toArray();
    List<Header> headers =
        written.length == 0
            ? List.of()
            : Stream.of(written).map(header -> new Header(header.key(), header.value())).toList();
    return new SourceRecord(
        record.topic(),
        record.offset(),
        record.key(),
        record.value(),
        headers,
        Origin.of(log, record.timestamp()));
  }

  /** The partitions that were polled from, less those that a later poll took away. */
  public List<Membership.Owned> partitions() {
    return growing.keySet().stream()
        .filter(owned -> owned.equals(started.get(owned.partition.toString())))
        .toList();
  }

  /** Moves each partition's position past its page. */
  List<Page> takePages() {
    List<Page> pages = new ArrayList<>();
    for (Membership.Owned owned : partitions()) {
      Growing page = requireNonNull(growing.get(owned));
      if (page.next > owned.position) {
        pages.add(new Page(owned.partition.toString(), page.records, Position.at(page.next)));
        owned.position = page.next;
      }
    }
    return pages;
  }
}
