package io.cdcsink.kafka.internal.consumer;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Checks the owned partitions every second, without blocking. A consumer says nothing when its
 * broker is down or its topic is re-created, and its own idea of the end goes stale while paused.
 */
final class TopicMonitor {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  // A broker can be late to learn of a new topic.
  private static final int CHECKS_TO_MISS_A_TOPIC = 5;

  private final TopicAdmin topics;
  private final String servers;
  private long lastCheck = System.nanoTime() - INTERVAL_NANOS;
  private final AtomicInteger misses = new AtomicInteger();
  private volatile boolean checking;
  private final Map<String, Long> ends = new ConcurrentHashMap<>();
  private volatile @Nullable CdcException failure;

  TopicMonitor(TopicAdmin topics, String servers) {
    this.topics = topics;
    this.servers = servers;
  }

  /** A live view, by partition. */
  Map<String, Long> ends() {
    return Collections.unmodifiableMap(ends);
  }

  /** Fetches and checks both report ends, and either report can be the older one. */
  void sawEnd(String partition, long end) {
    ends.merge(partition, end, Math::max);
  }

  /** The failure that the last check found, if any. */
  @Nullable CdcException failure() {
    return failure;
  }

  /** Starts a check if one is due. */
  void tick(Collection<AssignedPartition> assigned) {
    if (checking || System.nanoTime() - lastCheck < INTERVAL_NANOS) {
      return;
    }
    lastCheck = System.nanoTime();
    checking = true;
    ends.keySet().retainAll(assigned.stream().map(p -> p.name).collect(Collectors.toSet()));
    Map<TopicPartition, String> owned =
        assigned.stream().collect(Collectors.toMap(p -> p.partition, p -> p.topicId));
    Mono.fromCompletionStage(() -> topics.ids(owned.keySet()).toCompletionStage())
        .doOnNext(
            ids ->
                owned.forEach(
                    (partition, id) ->
                        checkSameTopic(partition.topic(), id, ids.get(partition.topic()))))
        .then(Mono.fromCompletionStage(() -> topics.ends(owned.keySet()).toCompletionStage()))
        .doFinally(signal -> checking = false)
        .subscribe(this::found, this::failed);
  }

  static void checkSameTopic(String topic, String firstId, @Nullable String idNow) {
    if (!firstId.equals(idNow)) {
      throw replaced("Topic " + topic + " was re-created");
    }
  }

  private static SetupException replaced(String what) {
    return new SetupException(
        what + " while it was being read, so changes may be missing." + RefillAdvice.AFTER_GAP);
  }

  private void found(Map<TopicPartition, Long> offsets) {
    misses.set(0);
    offsets.forEach((partition, end) -> sawEnd(partition.toString(), end));
    if (!(failure instanceof SetupException)) {
      failure = null;
    }
  }

  private void failed(Throwable error) {
    CdcException cause = KafkaFailures.of(error, servers);
    if (cause.getCause() instanceof UnknownTopicOrPartitionException
        && misses.incrementAndGet() >= CHECKS_TO_MISS_A_TOPIC) {
      cause = replaced("One of the source's topics was deleted or re-created");
    }
    if (!(failure instanceof SetupException)) {
      failure = cause;
    }
  }
}
