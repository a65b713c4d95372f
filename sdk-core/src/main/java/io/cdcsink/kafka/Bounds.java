package io.cdcsink.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a bounded read stops. Blocks. */
final class Bounds {
  private final KafkaSettings settings;
  private final Topics topics;
  private final Map<TopicPartition, Long> endsAtStart;
  private @Nullable Map<TopicPartition, Long> stops;

  Bounds(KafkaSettings settings, Topics topics) {
    this.settings = settings;
    this.topics = topics;
    endsAtStart = topics.offsetsAt(topics.partitions(), KafkaSettings.END);
    stops = KafkaSettings.END.equals(settings.stopAt()) ? endsAtStart : null;
  }

  Map<TopicPartition, Long> endsAtStart() {
    return endsAtStart;
  }

  /** Whether the stop time has come, and its offsets are not known yet. */
  boolean isOutdated() {
    return stops == null && settings.stopAt() != null && !Instant.now().isBefore(settings.stopAt());
  }

  void refresh() {
    if (isOutdated()) {
      stops = topics.offsetsAt(topics.partitions(), requireNonNull(settings.stopAt()));
    }
  }

  /** The first offset not to read. */
  long stop(TopicPartition partition) {
    return stops == null ? Long.MAX_VALUE : stops.getOrDefault(partition, 0L);
  }

  /** The partitions to read to their stops; null while the read has no known end. */
  @Nullable Set<TopicPartition> bounded() {
    return stops == null ? null : stops.keySet();
  }
}
