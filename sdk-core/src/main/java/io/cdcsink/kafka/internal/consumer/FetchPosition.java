package io.cdcsink.kafka.internal.consumer;

import java.time.Duration;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * How far a consumer has read. The last record does not say, since transaction markers, compacted
 * gaps and records that an interceptor dropped can follow it. Nor does a poll's {@code
 * nextOffsets()}, which is empty once an interceptor has rebuilt the records.
 */
final class FetchPosition {
  private FetchPosition() {}

  /** The offset after all that polls have passed, which is at least {@code known}. */
  static long upTo(Consumer<?, ?> consumer, TopicPartition partition, long known) {
    try {
      return Math.max(known, consumer.position(partition, Duration.ZERO));
    } catch (TimeoutException leaderIsChanging) {
      return known;
    }
  }
}
