package io.cdcsink.kafka.internal.consumer;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.kafka.internal.offsets.StartOffsets;
import io.cdcsink.kafka.internal.offsets.StopOffsets;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** The consumer's session: it polls, pauses and makes pages. One thread only; blocks. */
final class Poller implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  /** A poll does not end when partitions arrive, and they cannot start until it has. */
  private static final Duration POLL_WHILE_JOINING = Duration.ofMillis(10);

  private final TopicAdmin topics;
  private final StopOffsets stops;
  private final TopicMonitor monitor;
  private final KafkaConsumer<byte[], ?> consumer;
  private final Membership membership;
  private final StartOffsets starts;
  private final KafkaSettings settings;
  private final int recordsPerRead;
  private boolean subscribed;
  private volatile boolean hasJoined;

  Poller(KafkaSettings settings, Assignments assignments) {
    this.settings = settings;
    recordsPerRead = settings.recordsPerRead();
    topics = new TopicAdmin(settings);
    try {
      // While the admin client connects on its own thread.
      consumer = new KafkaConsumer<>(settings.consumerProperties());
    } catch (RuntimeException e) {
      topics.close();
      throw e;
    }
    try {
      stops = new StopOffsets(settings, topics);
    } catch (RuntimeException e) {
      Utils.closeQuietly(this, "the Kafka clients");
      throw e;
    }
    monitor = new TopicMonitor(topics, settings.servers());
    membership = new Membership(consumer, settings, assignments);
    starts = new StartOffsets(settings, topics, assignments);
  }

  private void subscribe() {
    starts.commitIfFirstStart(stops.endsAtStart());
    Pattern pattern = settings.pattern();
    if (pattern == null) {
      consumer.subscribe(settings.topics(), membership);
    } else {
      consumer.subscribe(pattern, membership);
    }
    subscribed = true;
  }

  /** From any thread. */
  boolean hasJoined() {
    return hasJoined;
  }

  Map<String, Long> endOffsets() {
    return monitor.ends();
  }

  Map<String, Long> fetchEnds() {
    return topics.offsetsAt(topics.partitions(), KafkaSettings.END).entrySet().stream()
        .collect(Collectors.toMap(end -> end.getKey().toString(), Map.Entry::getValue));
  }

  void commit(Map<String, Checkpoint> checkpoints) {
    membership.commit(checkpoints);
  }

  /** Stays in the group, and follows its rebalances, while nothing can be taken. */
  void idle() {
    if (subscribed) {
      pauseAllBut(assigned -> false);
      rewind(collect(Duration.ZERO));
    }
  }

  /** The next pages, which may be none; null once a bounded read has ended. */
  @Nullable List<Page> read(Set<String> paused) {
    if (monitor.failure() instanceof SetupException fatal) {
      throw fatal;
    }
    if (!subscribed) {
      subscribe();
    }
    stops.refresh();
    List<Page> starting = membership.start(topics, starts);
    if (membership.isSettled()) {
      hasJoined = true;
    }
    if (!starting.isEmpty()) {
      return starting;
    }
    if (hasEnded()) {
      return null;
    }
    pauseAllBut(assigned -> !isAtStop(assigned) && !paused.contains(assigned.name));
    PageCollector polled = collect(membership.isSettled() ? POLL : POLL_WHILE_JOINING);
    if (stops.isOutdated()) {
      rewind(polled);
      return List.of();
    }
    // Nothing may fail between here and the return while there are pages, or they would be lost.
    List<Page> pages = polled.takePages();
    CdcException failure = monitor.failure();
    if (pages.isEmpty() && failure != null) {
      throw failure;
    }
    return pages;
  }

  /** Waits for the first records only, and then takes the records that are at hand. */
  private PageCollector collect(Duration timeout) {
    monitor.tick(membership.started().values());
    var collector = new PageCollector(membership.started(), stops, recordsPerRead);
    try {
      Duration wait = timeout;
      while (collector.add(consumer.poll(wait))) {
        wait = Duration.ZERO;
      }
      collector.finish(consumer, monitor);
      return collector;
    } catch (RuntimeException e) {
      rewind(collector);
      throw e;
    }
  }

  /** Gives back the polled records, to be polled again. */
  private void rewind(PageCollector polled) {
    polled.partitions().forEach(assigned -> consumer.seek(assigned.partition, assigned.position));
  }

  private void pauseAllBut(Predicate<AssignedPartition> wanted) {
    Set<TopicPartition> alreadyPaused = consumer.paused();
    List<TopicPartition> pause = new ArrayList<>();
    List<TopicPartition> resume = new ArrayList<>();
    for (AssignedPartition assigned : membership.started().values()) {
      boolean read = wanted.test(assigned);
      if (read == alreadyPaused.contains(assigned.partition)) {
        (read ? resume : pause).add(assigned.partition);
      }
    }
    // Even an empty call is a round trip to another thread under the consumer protocol.
    if (!pause.isEmpty()) {
      consumer.pause(pause);
    }
    if (!resume.isEmpty()) {
      consumer.resume(resume);
    }
  }

  private boolean isAtStop(AssignedPartition assigned) {
    return assigned.position >= stops.stop(assigned.partition);
  }

  /**
   * Others' partitions count too: a member that has died holds its share until its session ends.
   */
  private boolean hasEnded() {
    Set<TopicPartition> bounded = stops.bounded();
    Collection<AssignedPartition> ours = membership.started().values();
    if (bounded == null || !membership.isSettled() || !ours.stream().allMatch(this::isAtStop)) {
      return false;
    }
    Set<TopicPartition> others = new HashSet<>(bounded);
    ours.forEach(assigned -> others.remove(assigned.partition));
    return membership.othersHaveFinished(others, stops);
  }

  @Override
  public void close() {
    try (topics) {
      consumer.close(CloseOptions.timeout(Duration.ofSeconds(3)));
    }
  }
}
