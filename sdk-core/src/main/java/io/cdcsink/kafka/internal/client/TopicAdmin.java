package io.cdcsink.kafka.internal.client;

import io.cdcsink.failure.SetupException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/** Asks Kafka about the source's topics: their ids, partitions and offsets. */
public final class TopicAdmin implements AutoCloseable {
  private final KafkaSettings settings;
  private final Admin admin;
  private final int timeoutMs;
  private boolean hasAnswered;

  public TopicAdmin(KafkaSettings settings) {
    this.settings = settings;
    this.admin = Admin.create(KafkaSettings.adminProperties(settings.properties()));
    this.timeoutMs = (int) Math.min(settings.connectTimeout().toMillis(), Integer.MAX_VALUE);
  }

  /**
   * The partitions that the source reads, as of now. Blocks.
   *
   * @throws SetupException if a topic is missing or none matches
   */
  public List<TopicPartition> partitions() {
    Set<String> existing = hasAnswered ? names() : firstCall(admin, this::names);
    hasAnswered = true;
    Pattern pattern = settings.pattern();
    List<String> wanted =
        pattern == null
            ? settings.topics()
            : existing.stream().filter(pattern.asMatchPredicate()).toList();
    List<String> missing = wanted.stream().filter(topic -> !existing.contains(topic)).toList();
    if (wanted.isEmpty() || !missing.isEmpty()) {
      throw new SetupException(
          "Kafka at %s has no topic %s, or none that this user may see. Its topics include %s."
              .formatted(
                  settings.servers(),
                  pattern == null ? String.join(", ", missing) : "that matches " + pattern,
                  existing.stream().sorted().limit(10).toList()));
    }
    return await(describe(wanted)).values().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .map(p -> new TopicPartition(topic.name(), p.partition())))
        .toList();
  }

  /**
   * A busy machine can spend a client's first timeout on loading classes, so the call is made once
   * more if the client has connected. A wrong address still fails after one timeout.
   */
  public static <T> T firstCall(Admin admin, Supplier<T> call) {
    try {
      return call.get();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException && hasConnected(admin)) {
        return call.get();
      }
      throw e;
    }
  }

  private static boolean hasConnected(Admin admin) {
    return admin.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("connection-creation-total"))
        .anyMatch(metric -> ((Number) metric.metricValue()).longValue() > 0);
  }

  private Set<String> names() {
    return await(admin.listTopics(new ListTopicsOptions().timeoutMs(timeoutMs)).names());
  }

  /** Each topic's id, which a re-created topic does not share. */
  public KafkaFuture<Map<String, String>> ids(Collection<TopicPartition> partitions) {
    return describe(partitions.stream().map(TopicPartition::topic).distinct().toList())
        .thenApply(
            topics ->
                topics.values().stream()
                    .collect(
                        Collectors.toMap(TopicDescription::name, t -> t.topicId().toString())));
  }

  private KafkaFuture<Map<String, TopicDescription>> describe(List<String> topics) {
    return admin
        .describeTopics(topics, new DescribeTopicsOptions().timeoutMs(timeoutMs))
        .allTopicNames();
  }

  public KafkaFuture<Map<TopicPartition, Long>> ends(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest());
  }

  /** Where the records from a time on begin, which is the end if there are none. Blocks. */
  public Map<TopicPartition, Long> offsetsAt(Collection<TopicPartition> partitions, Instant time) {
    if (time.isBefore(Instant.EPOCH)) {
      return await(offsets(partitions, OffsetSpec.earliest()));
    }
    // The ends first: a record that comes in between then counts as after the time.
    Map<TopicPartition, Long> offsets = new HashMap<>(await(ends(partitions)));
    if (!time.equals(KafkaSettings.END)) {
      await(offsets(partitions, OffsetSpec.forTimestamp(time.toEpochMilli())))
          .forEach(
              (partition, offset) ->
                  offsets.merge(partition, offset, (end, at) -> at < 0 ? end : at));
    }
    return offsets;
  }

  private KafkaFuture<Map<TopicPartition, Long>> offsets(
      Collection<TopicPartition> partitions, OffsetSpec spec) {
    var isolation =
        settings.readsCommitted() ? IsolationLevel.READ_COMMITTED : IsolationLevel.READ_UNCOMMITTED;
    return admin
        .listOffsets(
            partitions.stream()
                .collect(Collectors.toMap(partition -> partition, partition -> spec)),
            new ListOffsetsOptions(isolation).timeoutMs(timeoutMs))
        .all()
        .thenApply(
            found ->
                found.entrySet().stream()
                    .collect(
                        Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().offset())));
  }

  /** Blocks. */
  public String clusterId() {
    var options = new DescribeClusterOptions().timeoutMs(timeoutMs);
    return firstCall(admin, () -> await(admin.describeCluster(options).clusterId()));
  }

  public int timeoutMs() {
    return timeoutMs;
  }

  public Admin admin() {
    return admin;
  }

  public static boolean failsWith(KafkaFuture<?> call, Class<? extends Exception> expected) {
    try {
      await(call);
      return false;
    } catch (CompletionException e) {
      if (expected.isInstance(e.getCause())) {
        return true;
      }
      throw e;
    }
  }

  public static <T> T await(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
