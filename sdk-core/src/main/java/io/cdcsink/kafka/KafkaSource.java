package io.cdcsink.kafka;

import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.kafka.internal.client.ClientVersion;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.kafka.internal.consumer.KafkaLog;
import io.cdcsink.kafka.internal.consumer.KafkaReader;
import io.cdcsink.kafka.internal.consumer.RetentionCheck;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceLog;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Reads Kafka topics as a member of a consumer group, so more instances share the partitions. The
 * group's offsets are the checkpoints, unless the pipeline has a store. Immutable.
 */
public final class KafkaSource implements Source {
  private final KafkaSettings settings;

  private KafkaSource(KafkaSettings settings) {
    this.settings = settings;
  }

  /** Begins a source. Nothing connects until a pipeline runs. */
  public static Builder builder() {
    ClientVersion.check();
    return new Builder();
  }

  @Override
  public Flux<Finding> check(
      String pipeline, boolean hasStore, @Nullable Map<String, Checkpoint> stored) {
    return Finding.blocking(findings -> RetentionCheck.run(settings, findings));
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return KafkaReader.start(settings, assignments);
  }

  @Override
  public SourceLog openLog() {
    return new KafkaLog(settings);
  }

  /** The group id. */
  @Override
  public String name() {
    return settings.groupId();
  }

  /** Whether it reads this topic of this cluster, or would once the topic exists. It may block. */
  public boolean reads(String clusterId, String topic) {
    Pattern pattern = settings.pattern();
    if (pattern == null ? !settings.topics().contains(topic) : !pattern.matcher(topic).matches()) {
      return false;
    }
    try (var admin = new TopicAdmin(settings)) {
      return clusterId.equals(admin.clusterId());
    }
  }

  /** Needs the servers, a group id, and topics or a pattern. Not thread-safe. */
  public static final class Builder {
    private final Map<String, Object> properties = new HashMap<>();
    private List<String> topics = List.of();
    private @Nullable Pattern pattern;
    private Instant startAt = KafkaSettings.BEGINNING;
    private @Nullable Instant stopAt;
    private Duration connectTimeout = KafkaSettings.CONNECT_TIMEOUT;

    private Builder() {}

    /** As "host:9092,other:9092". */
    public Builder bootstrapServers(String servers) {
      return property(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
    }

    /** Required. It is also the pipeline's name, unless that is given one. */
    public Builder groupId(String groupId) {
      return property(ConsumerConfig.GROUP_ID_CONFIG, groupId);
    }

    /** Each must exist at the start. */
    public Builder topics(String... names) {
      topics = List.of(names);
      return this;
    }

    /**
     * A regular expression for whole topic names. One topic must match at the start; others are
     * picked up within 30 s of their creation.
     */
    public Builder topicPattern(String regex) {
      try {
        pattern = Pattern.compile(regex);
      } catch (PatternSyntaxException e) {
        throw new IllegalArgumentException(
            "The topic pattern is not a regular expression: " + e.getDescription(), e);
      }
      return this;
    }

    /**
     * Any consumer property, such as those of SASL and TLS. Those that would break the guarantees,
     * such as {@code enable.auto.commit}, are refused.
     */
    public Builder property(String name, Object value) {
      KafkaSettings.checkAllowed(name, value);
      properties.put(name, value);
      return this;
    }

    /** See {@link #property}. */
    public Builder properties(Map<String, ?> more) {
      more.forEach(this::property);
      return this;
    }

    /**
     * The pipeline's first start skips what the topics hold. Partitions and topics that appear
     * later are read from their beginning. Default: nothing is skipped.
     */
    public Builder startAtEnd() {
      return startAt(KafkaSettings.END);
    }

    /**
     * Like {@link #startAtEnd}, but skips only to each partition's first record from this time on.
     */
    public Builder startAt(Instant time) {
      startAt = time;
      return this;
    }

    /** Ends once the group has read all that was there when the run began. Default: never ends. */
    public Builder stopAtEnd() {
      return stopAt(KafkaSettings.END);
    }

    /** Ends before each partition's first record from this time on, waiting for it if need be. */
    public Builder stopAt(Instant time) {
      stopAt = time;
      return this;
    }

    /**
     * How long the start waits for the servers; twice as long if one of them takes connections.
     * Default 8 s.
     */
    public Builder connectTimeout(Duration timeout) {
      connectTimeout = Arguments.duration("The connect timeout", timeout);
      return this;
    }

    /** Makes the source, with no I/O. */
    public KafkaSource build() {
      if (!properties.containsKey(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG)) {
        throw new IllegalArgumentException("A Kafka source needs bootstrapServers");
      }
      if (String.valueOf(properties.getOrDefault(ConsumerConfig.GROUP_ID_CONFIG, "")).isBlank()) {
        throw new IllegalArgumentException("A Kafka source needs a groupId");
      }
      if (topics.isEmpty() == (pattern == null)) {
        throw new IllegalArgumentException("A Kafka source needs either topics or a topicPattern");
      }
      return new KafkaSource(
          new KafkaSettings(
              Map.copyOf(properties), topics, pattern, startAt, stopAt, connectTimeout));
    }
  }
}
