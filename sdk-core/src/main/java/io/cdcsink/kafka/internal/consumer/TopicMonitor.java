package io.cdcsink.kafka.internal.consumer;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Looks at the owned partitions every second, without blocking. A consumer says nothing when its
 * broker is down or its topic is re-created, and its own idea of the end goes stale while paused.
 */
final class TopicMonitor {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  // A broker can be late to learn of a new topic.
  private static final int LOOKS_TO_MISS_A_TOPIC = 5;

  private final TopicAdmin topics;
  private final String servers;
  private long lastLook = System.nanoTime() - INTERVAL_NANOS;
  private final AtomicInteger misses = new AtomicInteger();
  private volatile boolean looking;
  private volatile Map<String, Long> ends = Map.of();
  private volatile @Nullable CdcException trouble;

  TopicMonitor(TopicAdmin topics, String servers) {
    this.topics = topics;
    this.servers = servers;
  }

  Map<String, Long> ends() {
    return ends;
  }

  /** What the last look found wrong, if anything. */
  @Nullable CdcException trouble() {
    return trouble;
  }

  /** Starts a look if one is due, given the topic id under which each partition was taken on. */
  void tick(Supplier<Map<TopicPartition, String>> ownedIds) {
    if (looking || System.nanoTime() - lastLook < INTERVAL_NANOS) {
      return;
    }
    lastLook = System.nanoTime();
    looking = true;
    Map<TopicPartition, String> owned = ownedIds.get();
    Mono.fromCompletionStage(() -> topics.ids(owned.keySet()).toCompletionStage())
        .doOnNext(
            ids ->
                owned.forEach(
                    (partition, id) ->
                        checkSameTopic(partition.topic(), id, ids.get(partition.topic()))))
        .then(Mono.fromCompletionStage(() -> topics.ends(owned.keySet()).toCompletionStage()))
        .doFinally(signal -> looking = false)
        .subscribe(this::found, this::failed);
  }

  static void checkSameTopic(String topic, String firstId, @Nullable String idNow) {
    if (!firstId.equals(idNow)) {
      throw replaced("Topic " + topic + " was re-created");
    }
  }

  private static SetupException replaced(String what) {
    return new SetupException(
        what
            + " while it was being read, so changes may be missing. Snapshot its tables again, and"
            + " reset the checkpoint to read it from the start.");
  }

  private void found(Map<TopicPartition, Long> offsets) {
    misses.set(0);
    ends =
        offsets.entrySet().stream()
            .collect(Collectors.toUnmodifiableMap(e -> e.getKey().toString(), Map.Entry::getValue));
    if (!(trouble instanceof SetupException)) {
      trouble = null;
    }
  }

  private void failed(Throwable error) {
    CdcException failure = KafkaFailures.of(error, servers);
    if (failure.getCause() instanceof UnknownTopicOrPartitionException
        && misses.incrementAndGet() >= LOOKS_TO_MISS_A_TOPIC) {
      failure = replaced("One of the source's topics was deleted or re-created");
    }
    if (!(trouble instanceof SetupException)) {
      trouble = failure;
    }
  }
}
