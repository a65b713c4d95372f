package io.cdcsink.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where partitions with no checkpoint start, and where a bounded read stops. Blocks. */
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

  Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
    if (!settings.startAt().equals(KafkaSettings.END)) {
      return topics.offsetsAt(partitions, settings.startAt());
    }
    // A partition made since the run began holds only records that came after "the end".
    Map<TopicPartition, Long> starts =
        new HashMap<>(topics.offsetsAt(partitions, KafkaSettings.BEGINNING));
    starts.replaceAll((partition, first) -> endsAtStart.getOrDefault(partition, first));
    return starts;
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
