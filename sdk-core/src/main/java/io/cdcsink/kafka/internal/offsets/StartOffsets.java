package io.cdcsink.kafka.internal.offsets;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/**
 * Where partitions with no checkpoint start. Only a pipeline's first start skips to {@code
 * startAt}, for all partitions at once. Any other partition is new, or Kafka has dropped its
 * offset. Blocks.
 */
public final class StartOffsets {
  /** How long the consumer's thread waits for an answer from the engine. */
  public static final Duration ENGINE_TIMEOUT = Duration.ofSeconds(30);

  private final KafkaSettings settings;
  private final TopicAdmin topics;
  private final Assignments assignments;

  public StartOffsets(KafkaSettings settings, TopicAdmin topics, Assignments assignments) {
    this.settings = settings;
    this.topics = topics;
    this.assignments = assignments;
  }

  /**
   * Call this method before joining the group, so that no instance meets a first start that is half
   * done.
   */
  public void commitIfFirstStart(Map<TopicPartition, Long> ends) {
    if (settings.startAt().equals(KafkaSettings.BEGINNING)
        || groupExists()
        || !lastKnown(ends.keySet()).isEmpty()) {
      return;
    }
    Map<TopicPartition, Long> starts =
        settings.startAt().equals(KafkaSettings.END)
            ? ends
            : topics.offsetsAt(ends.keySet(), settings.startAt());
    Map<String, String> ids = TopicAdmin.await(topics.ids(starts.keySet()));
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    starts.forEach(
        (partition, offset) -> {
          String id = requireNonNull(ids.get(partition.topic()));
          var checkpoint = new Checkpoint(Position.at(offset), id, Map.of(), Set.of());
          offsets.put(partition, GroupOffsets.of(checkpoint));
        });
    // Kafka refuses once the group has a member, and that member has done the same.
    TopicAdmin.failsWith(
        topics.admin().alterConsumerGroupOffsets(settings.groupId(), offsets).all(),
        UnknownMemberIdException.class);
  }

  private boolean groupExists() {
    var options = new DescribeConsumerGroupsOptions().timeoutMs(topics.timeoutMs());
    var groups = topics.admin().describeConsumerGroups(Set.of(settings.groupId()), options).all();
    return !TopicAdmin.failsWith(groups, GroupIdNotFoundException.class)
        // Brokers before 4.0 give this answer for a group that they do not know.
        && TopicAdmin.await(groups).values().stream()
            .anyMatch(g -> g.groupState() != GroupState.DEAD);
  }

  /**
   * Where each partition starts unless the pipeline has a checkpoint for it.
   *
   * @throws SetupException if records that the pipeline has not read may be gone
   */
  public Map<TopicPartition, Long> of(Map<TopicPartition, Partition> partitions) {
    Map<String, Checkpoint> marked =
        assignments.hasCheckpointStore()
            ? Map.of()
            : lastKnown(
                partitions.entrySet().stream()
                    .filter(entry -> entry.getValue().checkpoint() == null)
                    .map(Map.Entry::getKey)
                    .collect(toSet()));
    Map<TopicPartition, Long> wanted = topics.offsetsAt(partitions.keySet(), settings.startAt());
    Map<TopicPartition, Long> starts = new HashMap<>();
    partitions.forEach(
        (name, partition) -> {
          Checkpoint known = marked.get(partition.name());
          if (known != null) {
            checkNothingIsMissing(partition, known);
          } else {
            known = partition.checkpoint();
          }
          long reached = known == null ? 0 : known.position().offset();
          long latest = Math.min(reached, requireNonNull(wanted.get(name)));
          starts.put(name, Math.max(partition.earliest(), latest));
        });
    return starts;
  }

  private Map<String, Checkpoint> lastKnown(Set<TopicPartition> partitions) {
    return partitions.isEmpty()
        ? Map.of()
        : requireNonNull(
            assignments
                .lastKnown(partitions.stream().map(TopicPartition::toString).collect(toSet()))
                .block(ENGINE_TIMEOUT));
  }

  private void checkNothingIsMissing(Partition partition, Checkpoint known) {
    if (!known.logId().equals(partition.logId())) {
      throw new SetupException(
          "%s was re-created since this pipeline last read it, so changes may be missing."
                  .formatted(partition.name())
              + RefillAdvice.AFTER_GAP);
    }
    long reached = known.position().offset();
    if (reached >= 0 && reached < partition.earliest()) {
      throw new SetupException(
          ("Kafka does not have the next records to read, at %s=%d: group %s has lost its offset,"
                      + " and retention has removed them.")
                  .formatted(partition.name(), reached, settings.groupId())
              + RefillAdvice.AFTER_GAP);
    }
  }
}
