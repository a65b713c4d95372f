package io.cdcsink.kafka.internal.offsets;

import static java.util.Objects.requireNonNull;

import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a bounded read stops. Blocks. */
public final class StopOffsets {
  private final KafkaSettings settings;
  private final TopicAdmin topics;
  private final Map<TopicPartition, Long> endsAtStart;
  private @Nullable Map<TopicPartition, Long> stops;

  public StopOffsets(KafkaSettings settings, TopicAdmin topics) {
    this.settings = settings;
    this.topics = topics;
    endsAtStart = topics.offsetsAt(topics.partitions(), KafkaSettings.END);
    stops = KafkaSettings.END.equals(settings.stopAt()) ? endsAtStart : null;
  }

  public Map<TopicPartition, Long> endsAtStart() {
    return endsAtStart;
  }

  /** Whether the stop time has come, and its offsets are not known yet. */
  public boolean isOutdated() {
    return stops == null && settings.stopAt() != null && !Instant.now().isBefore(settings.stopAt());
  }

  public void refresh() {
    if (isOutdated()) {
      stops = topics.offsetsAt(topics.partitions(), requireNonNull(settings.stopAt()));
    }
  }

  /** The first offset not to read. */
  public long stop(TopicPartition partition) {
    return stops == null ? Long.MAX_VALUE : stops.getOrDefault(partition, 0L);
  }

  /** The partitions to read to their stops; null while the read has no known end. */
  public @Nullable Set<TopicPartition> bounded() {
    return stops == null ? null : stops.keySet();
  }
}
