package io.cdcsink.kafka.sink.internal.client;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.source.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Finds, creates and measures topics. Its calls block. Not thread-safe. */
public final class Topics implements AutoCloseable {
  static final String TOO_LARGE =
      "its record is too large for Kafka. Raise the topic's max.message.bytes, or drop a column";

  private static final Pattern ILLEGAL = Pattern.compile("[^a-zA-Z0-9._-]");
  private static final Cache<String, String> LEGAL_NAMES = new Cache<>();
  private static final int MAX_NAME_LENGTH = 249;
  private static final int SMALL_RECORD_BYTES = 64 << 10;
  private static final int RECORD_OVERHEAD_BYTES = 100;

  private final ClientSettings settings;
  private final @Nullable Source source;
  private final Cache<String, Boolean> notRead = new Cache<>();
  private final Cache<String, Uuid> ids = new Cache<>();
  private @Nullable Admin admin;
  private String clusterId = "";

  /** A topic as it is now. A topic that is created again has another id. */
  public record Topic(String name, String id, int partitions) {
    public List<TopicPartition> all() {
      return IntStream.range(0, partitions).mapToObj(i -> new TopicPartition(name, i)).toList();
    }
  }

  /** {@code source} is the pipeline's, if one runs. */
  public Topics(ClientSettings settings, @Nullable Source source) {
    this.settings = settings;
    this.source = source;
  }

  /** The name with an underscore for each character that Kafka does not allow. */
  public static String legal(String name) {
    if (name.length() > MAX_NAME_LENGTH
        || name.isEmpty()
        || name.equals(".")
        || name.equals("..")) {
      throw new BadChangeException("its topic's name is empty, all dots, or over 249 characters");
    }
    return LEGAL_NAMES.get(name, raw -> ILLEGAL.matcher(raw).replaceAll("_"));
  }

  public void connect() {
    try {
      Admin client = Admin.create(settings.connection());
      admin = client;
      var options = new DescribeClusterOptions().timeoutMs(settings.timeoutMs());
      clusterId =
          TopicAdmin.firstCall(
              client, () -> TopicAdmin.await(client.describeCluster(options).clusterId()));
    } catch (KafkaException | CompletionException e) {
      throw KafkaFailures.atStart(e, settings.servers());
    }
  }

  /** The topics that exist, by name. */
  public Map<String, Topic> find(Collection<String> names) {
    var options = new DescribeTopicsOptions().timeoutMs(settings.timeoutMs());
    Map<String, Topic> found = new HashMap<>();
    // The client needs one request for ids, and two for names.
    List<Uuid> known = names.stream().map(ids::get).filter(Objects::nonNull).toList();
    if (!known.isEmpty()) {
      var answer = admin().describeTopics(TopicCollection.ofTopicIds(known), options);
      collect(answer.topicIdValues().values(), found);
    }
    List<String> others = names.stream().filter(name -> !found.containsKey(name)).toList();
    if (!others.isEmpty()) {
      collect(admin().describeTopics(others, options).topicNameValues().values(), found);
    }
    return found;
  }

  private void collect(
      Collection<KafkaFuture<TopicDescription>> answers, Map<String, Topic> found) {
    for (KafkaFuture<TopicDescription> answer : answers) {
      try {
        TopicDescription topic = TopicAdmin.await(answer);
        ids.put(topic.name(), topic.topicId());
        found.put(
            topic.name(),
            new Topic(topic.name(), topic.topicId().toString(), topic.partitions().size()));
      } catch (RuntimeException e) {
        if (!(e.getCause() instanceof UnknownTopicIdException
            || e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
  }

  /** The topics to write to, which are created if they are missing. */
  public Map<String, Topic> require(Collection<String> names, NewTopics template) {
    names.forEach(this::refuseIfRead);
    Map<String, Topic> found = find(names);
    Instant deadline = Instant.now().plusMillis(settings.timeoutMs());
    while (found.size() < names.size()) {
      if (Instant.now().isAfter(deadline)) {
        throw new UnavailableException("Kafka has not finished creating a topic");
      }
      Set<String> existing = found.keySet();
      admin()
          .createTopics(
              names.stream().filter(name -> !existing.contains(name)).map(template::named).toList(),
              new CreateTopicsOptions().timeoutMs(settings.timeoutMs()))
          .values()
          .values()
          // Another instance may have been quicker, or this broker may not have heard of it yet.
          .forEach(created -> TopicAdmin.failsWith(created, TopicExistsException.class));
      found = find(names);
    }
    return found;
  }

  public void refuseIfRead(String topic) {
    if (notRead.get(topic) == null) {
      if (source instanceof KafkaSource kafka && kafka.reads(clusterId, topic)) {
        throw new SetupException(
            ("The pipeline reads topic %s, so it would be fed its own records. Give the sink another"
                    + " topic, or narrow the source's topics.")
                .formatted(topic));
      }
      notRead.put(topic, true);
    }
  }

  /** The offset after each partition's last record, or after the last that is decided. */
  public Map<TopicPartition, Long> ends(
      Collection<TopicPartition> partitions, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    partitions.forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
    var options = new ListOffsetsOptions(isolation).timeoutMs(settings.timeoutMs());
    Map<TopicPartition, Long> ends = new HashMap<>();
    TopicAdmin.await(admin().listOffsets(wanted, options).all())
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  /** A topic's setting; null if this user may not see it. */
  public @Nullable String config(String topic, String name) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var options = new DescribeConfigsOptions().timeoutMs(settings.timeoutMs());
    var answer = admin().describeConfigs(List.of(resource), options).all();
    if (TopicAdmin.failsWith(answer, AuthorizationException.class)) {
      return null;
    }
    ConfigEntry entry = requireNonNull(TopicAdmin.await(answer).get(resource)).get(name);
    return entry == null ? null : entry.value();
  }

  /**
   * Refuses a record that would fail its whole transaction. Kafka still catches the rest, such as
   * one that does not compress enough.
   */
  public void checkSize(ProducerRecord<byte[], byte[]> record) {
    long size = RECORD_OVERHEAD_BYTES + length(record.key()) + length(record.value());
    for (var header : record.headers()) {
      size += header.key().length() + length(header.value());
    }
    String limit =
        size < SMALL_RECORD_BYTES || settings.compresses()
            ? null
            : config(record.topic(), TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    if (size > settings.maxRequestBytes() || (limit != null && size > Long.parseLong(limit))) {
      throw new BadChangeException(TOO_LARGE);
    }
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  private Admin admin() {
    return requireNonNull(admin, "Call open() first");
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
