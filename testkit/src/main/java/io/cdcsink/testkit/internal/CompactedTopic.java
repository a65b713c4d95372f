package io.cdcsink.testkit.internal;

import io.cdcsink.testkit.server.KafkaServer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Follows a topic with a plain consumer, and keeps each key's last committed value. */
public final class CompactedTopic implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final String topic;
  private final Admin admin;
  private final KafkaConsumer<String, String> consumer;
  private final Map<String, String> values = new HashMap<>();

  public CompactedTopic(KafkaServer server, String topic) {
    this.topic = topic;
    admin = server.admin();
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            server.bootstrapServers(),
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            20);
    consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  /** A live view, once every transaction that had written before this call has ended. */
  public synchronized Map<String, String> values() throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
    consumer
        .partitionsFor(topic)
        .forEach(
            p -> partitions.put(new TopicPartition(topic, p.partition()), OffsetSpec.latest()));
    consumer.assign(partitions.keySet());
    Instant deadline = Instant.now().plus(TIMEOUT);
    for (var end : admin.listOffsets(partitions).all().get().entrySet()) {
      while (consumer.position(end.getKey()) < end.getValue().offset()) {
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException("A transaction stays open in " + topic);
        }
        consumer
            .poll(Duration.ofMillis(50))
            .forEach(r -> values.compute(r.key(), (key, old) -> r.value()));
      }
    }
    return Collections.unmodifiableMap(values);
  }

  @Override
  public synchronized void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    admin.close(Duration.ZERO);
  }
}
