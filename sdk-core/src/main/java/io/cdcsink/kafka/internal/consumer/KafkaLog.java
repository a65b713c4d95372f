package io.cdcsink.kafka.internal.consumer;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.kafka.internal.offsets.GroupOffsets;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A {@code KafkaSource}'s log, read by a consumer that has no group. */
public final class KafkaLog implements SourceLog {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

  private final KafkaSettings settings;
  private final TopicAdmin topics;

  public KafkaLog(KafkaSettings settings) {
    this.settings = settings;
    topics = ask(() -> new TopicAdmin(settings));
  }

  @Override
  public List<Extent> extents() {
    return ask(
        () -> {
          List<TopicPartition> partitions = topics.partitions();
          Map<String, String> ids = TopicAdmin.await(topics.ids(partitions));
          Map<TopicPartition, Long> firsts = topics.offsetsAt(partitions, KafkaSettings.BEGINNING);
          Map<TopicPartition, Long> ends = topics.offsetsAt(partitions, KafkaSettings.END);
          return partitions.stream()
              .sorted(
                  Comparator.comparing(TopicPartition::topic)
                      .thenComparing(TopicPartition::partition))
              .map(
                  p -> {
                    long first = requireNonNull(firsts.get(p));
                    return new Extent(
                        p.toString(),
                        requireNonNull(ids.get(p.topic())),
                        first,
                        requireNonNull(ends.get(p)),
                        first == 0);
                  })
              .toList();
        });
  }

  @Override
  public Map<String, Long> offsetsAt(Instant time) {
    return ask(() -> topics.offsetsAt(topics.partitions(), time)).entrySet().stream()
        .collect(Collectors.toMap(entry -> entry.getKey().toString(), Map.Entry::getValue));
  }

  @Override
  public void read(Map<String, Long> from, Map<String, Long> to, Predicate<Page> wantsMore) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    to.forEach(
        (name, end) -> {
          if (from.getOrDefault(name, end) < end) {
            ends.put(partition(name), end);
          }
        });
    if (ends.isEmpty()) {
      return;
    }
    Map<String, String> ids = ask(() -> TopicAdmin.await(topics.ids(ends.keySet())));
    try (var consumer =
        ask(() -> new KafkaConsumer<byte[], Object>(settings.grouplessProperties()))) {
      consumer.assign(ends.keySet());
      List<AssignedPartition> unfinished = new ArrayList<>();
      for (TopicPartition partition : ends.keySet()) {
        long start = requireNonNull(from.get(partition.toString()));
        consumer.seek(partition, start);
        unfinished.add(
            new AssignedPartition(partition, requireNonNull(ids.get(partition.topic())), start));
      }
      while (!unfinished.isEmpty()) {
        for (Page page : ask(() -> nextPages(consumer, unfinished, ends))) {
          if (!wantsMore.test(page)) {
            return;
          }
        }
      }
    }
  }

  /** Polls until a partition has moved, and drops the partitions that reach their ends. */
  private List<Page> nextPages(
      KafkaConsumer<byte[], Object> consumer,
      List<AssignedPartition> unfinished,
      Map<TopicPartition, Long> ends) {
    List<Page> pages = new ArrayList<>();
    for (long polls = LONGEST_SILENCE.dividedBy(POLL); polls > 0 && pages.isEmpty(); polls--) {
      ConsumerRecords<byte[], Object> polled = consumer.poll(POLL);
      for (AssignedPartition assigned : List.copyOf(unfinished)) {
        long end = requireNonNull(ends.get(assigned.partition));
        var page = new PageBuilder(assigned);
        polled.records(assigned.partition).stream()
            .filter(record -> record.offset() < end)
            .forEach(page::add);
        page.skipTo(Math.min(FetchPosition.upTo(consumer, assigned.partition, page.next()), end));
        if (page.next() > assigned.position) {
          pages.add(page.build());
          assigned.position = page.next();
        }
        if (assigned.position == end) {
          unfinished.remove(assigned);
          consumer.pause(List.of(assigned.partition));
        }
      }
    }
    if (pages.isEmpty()) {
      throw new UnavailableException("Kafka at " + settings.servers() + " stopped answering");
    }
    return pages;
  }

  @Override
  public Map<String, Checkpoint> checkpoints() {
    Map<String, Checkpoint> checkpoints = new HashMap<>();
    ask(() ->
            TopicAdmin.await(
                topics
                    .admin()
                    .listConsumerGroupOffsets(settings.groupId())
                    .partitionsToOffsetAndMetadata()))
        .forEach(
            (partition, committed) ->
                checkpoints.compute(
                    partition.toString(),
                    (name, none) -> GroupOffsets.read(settings, partition, committed)));
    return checkpoints;
  }

  @Override
  public void reset(Map<String, Checkpoint> checkpoints) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    checkpoints.forEach(
        (name, checkpoint) -> offsets.put(partition(name), GroupOffsets.of(checkpoint)));
    ask(
        () ->
            TopicAdmin.await(
                topics.admin().alterConsumerGroupOffsets(settings.groupId(), offsets).all()));
  }

  @Override
  public boolean isBeingRead() {
    var groups = topics.admin().describeConsumerGroups(List.of(settings.groupId())).all();
    return ask(
        () ->
            !TopicAdmin.failsWith(groups, GroupIdNotFoundException.class)
                && TopicAdmin.await(groups).values().stream()
                    .anyMatch(group -> !group.members().isEmpty()));
  }

  /** False only if Kafka says that there is no such topic, not if this user may not see it. */
  public boolean has(String topic) {
    var options = new DescribeTopicsOptions().timeoutMs((int) settings.connectTimeout().toMillis());
    return ask(
        () ->
            !TopicAdmin.failsWith(
                topics.admin().describeTopics(List.of(topic), options).allTopicNames(),
                UnknownTopicOrPartitionException.class));
  }

  /** Deletes each partition's records before an offset. */
  public void deleteBefore(Map<String, Long> offsets) {
    Map<TopicPartition, RecordsToDelete> doomed = new HashMap<>();
    offsets.forEach(
        (name, offset) -> doomed.put(partition(name), RecordsToDelete.beforeOffset(offset)));
    ask(() -> TopicAdmin.await(topics.admin().deleteRecords(doomed).all()));
  }

  private static TopicPartition partition(String name) {
    int dash = name.lastIndexOf('-');
    return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
  }

  private <T> T ask(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw KafkaFailures.atStart(e, settings.servers());
    }
  }

  @Override
  public void close() {
    topics.close();
  }
}
