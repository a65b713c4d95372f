package io.cdcsink.kafka.internal.consumer;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.kafka.internal.offsets.GroupOffsets;
import io.cdcsink.kafka.internal.offsets.StartOffsets;
import io.cdcsink.kafka.internal.offsets.StopOffsets;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions that the group gave this consumer, where each stands, and their commits. Blocks.
 */
final class Membership implements ConsumerRebalanceListener {
  private static final Logger log = LoggerFactory.getLogger(Membership.class);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(4);

  private final KafkaConsumer<?, ?> consumer;
  private final KafkaSettings settings;
  private final Assignments assignments;
  private final Set<TopicPartition> unstarted = new HashSet<>();
  private final Map<TopicPartition, AssignedPartition> started = new HashMap<>();

  // Outlives ownership: deleting a topic takes its partitions away, and its offsets too.
  private final Map<String, String> topicIds = new HashMap<>();
  private boolean joined;

  Membership(KafkaConsumer<?, ?> consumer, KafkaSettings settings, Assignments assignments) {
    this.consumer = consumer;
    this.settings = settings;
    this.assignments = assignments;
  }

  Map<TopicPartition, AssignedPartition> started() {
    return started;
  }

  /** Nothing is read from a new partition until {@link #start} has found its checkpoint. */
  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    joined = true;
    unstarted.addAll(partitions);
    consumer.pause(partitions);
    // With no reset policy, poll fails on a partition that has no position, even a paused one.
    partitions.forEach(partition -> consumer.seek(partition, 0));
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    try {
      commit(
          requireNonNull(assignments.revoke(names(partitions)).block(StartOffsets.ENGINE_TIMEOUT)));
    } catch (RuntimeException e) {
      log.warn(
          "Gave up {} without a last commit ({}). The next owner reads a little again",
          partitions,
          e.getClass().getSimpleName());
    }
    forget(partitions);
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    assignments.lose(names(partitions));
    forget(partitions);
  }

  private void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(unstarted::remove);
    partitions.forEach(started::remove);
  }

  private static Set<String> names(Collection<TopicPartition> partitions) {
    return partitions.stream().map(TopicPartition::toString).collect(Collectors.toSet());
  }

  /** Starts the new partitions. Their empty pages get the starting points committed. */
  List<Page> start(TopicAdmin topics, StartOffsets startOffsets) {
    if (unstarted.isEmpty()) {
      return List.of();
    }
    Set<TopicPartition> fresh = Set.copyOf(unstarted);
    Map<String, String> ids = TopicAdmin.await(topics.ids(fresh));
    ids.forEach(
        (topic, id) ->
            TopicMonitor.checkSameTopic(topic, topicIds.computeIfAbsent(topic, first -> id), id));
    Map<TopicPartition, Long> earliest = topics.offsetsAt(fresh, KafkaSettings.BEGINNING);
    Map<TopicPartition, OffsetAndMetadata> offsets = consumer.committed(fresh, CALL_TIMEOUT);
    Map<TopicPartition, Partition> partitions = new HashMap<>();
    for (TopicPartition p : fresh) {
      partitions.put(
          p,
          new Partition(
              p.toString(),
              requireNonNull(ids.get(p.topic())),
              GroupOffsets.read(settings, p, offsets.get(p)),
              requireNonNull(earliest.get(p))));
    }
    // First, since taking a partition on replaces what the destinations know of it.
    Map<TopicPartition, Long> defaults = startOffsets.of(partitions);
    Map<String, Position> starts =
        requireNonNull(
            assignments
                .assign(List.copyOf(partitions.values()))
                .block(StartOffsets.ENGINE_TIMEOUT));
    List<Page> pages = new ArrayList<>();
    for (TopicPartition partition : fresh) {
      String name = partition.toString();
      Position start =
          starts.getOrDefault(name, Position.at(requireNonNull(defaults.get(partition))));
      consumer.seek(partition, start.offset());
      started.put(
          partition,
          new AssignedPartition(
              partition, requireNonNull(ids.get(partition.topic())), start.offset()));
      pages.add(new Page(name, List.of(), start));
    }
    unstarted.clear();
    return pages;
  }

  /** Commits for the partitions that are still ours, and never backwards. */
  void commit(Map<String, Checkpoint> checkpoints) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (AssignedPartition assigned : started.values()) {
      Checkpoint checkpoint = checkpoints.get(assigned.name);
      if (checkpoint != null && checkpoint.position().offset() >= assigned.committed) {
        assigned.committed = checkpoint.position().offset();
        offsets.put(assigned.partition, GroupOffsets.of(checkpoint));
      }
    }
    if (!offsets.isEmpty()) {
      consumer.commitSync(offsets, CALL_TIMEOUT);
    }
  }

  /** Whether the group has committed these partitions up to their stops. */
  boolean othersHaveFinished(Set<TopicPartition> partitions, StopOffsets stops) {
    if (partitions.isEmpty()) {
      return true;
    }
    Map<TopicPartition, OffsetAndMetadata> offsets = consumer.committed(partitions, CALL_TIMEOUT);
    return partitions.stream()
        .allMatch(
            partition -> {
              OffsetAndMetadata committed = offsets.get(partition);
              return committed != null && committed.offset() >= stops.stop(partition);
            });
  }

  /** Whether this consumer has joined the group, and has started all that it was given. */
  boolean isSettled() {
    return joined && unstarted.isEmpty();
  }
}
