package io.cdcsink.kafka.sink;

import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.Published;
import io.cdcsink.kafka.sink.internal.client.ClientSettings;
import io.cdcsink.kafka.sink.internal.client.NewTopics;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the builders of both Kafka sinks take. They do no I/O, and a bad argument is an
 * IllegalArgumentException. Not thread-safe, and not for you to extend.
 */
public abstract class KafkaSinkBuilder<B extends KafkaSinkBuilder<B>> {
  String name = "kafka";
  ClientSettings client;
  NewTopics newTopics = NewTopics.DEFAULTS;
  Set<String> headers = Set.of("traceparent", "tracestate");

  KafkaSinkBuilder(String bootstrapServers) {
    client = ClientSettings.of(bootstrapServers);
  }

  abstract B self();

  /** Names the sink in checkpoints, dead letters and metrics. Default "kafka". */
  public B name(String name) {
    this.name = Arguments.text("A sink's name", name);
    return self();
  }

  /**
   * Any producer property, such as those of SASL and TLS. Those that would break the guarantees,
   * such as {@code acks}, are refused.
   */
  public B property(String name, Object value) {
    client = client.with(name, value);
    return self();
  }

  /** See {@link #property}. */
  public B properties(Map<String, ?> more) {
    more.forEach(this::property);
    return self();
  }

  /** For the topics that the sink creates. Default: the broker's. */
  public B partitions(int count) {
    newTopics = newTopics.withPartitions(count);
    return self();
  }

  /** The replication factor of the topics that the sink creates. Default: the broker's. */
  public B replicas(int count) {
    newTopics = newTopics.withReplicas(count);
    return self();
  }

  /** A setting of the topics that the sink creates, such as {@code max.message.bytes}. */
  public B topicConfig(String name, String value) {
    newTopics = newTopics.with(name, value);
    return self();
  }

  /**
   * The source record's headers to pass on. Default: traceparent and tracestate, since any other
   * may hold a hidden column.
   */
  public B headers(String... names) {
    headers = Set.copyOf(List.of(names));
    if (headers.contains(Published.NAME)) {
      throw new IllegalArgumentException("The header " + Published.NAME + " is the sink's own");
    }
    return self();
  }
}
