package io.cdcsink.kafka.sink.internal.client;

import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.kafka.internal.client.ClientVersion;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.source.SourceRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The user's client properties, and what each of the sink's clients makes of them. */
public record ClientSettings(Map<String, Object> properties) {
  private static final int REQUEST_TIMEOUT_MS = 10_000;
  private static final Set<String> FIXED =
      Set.of("acks", "enable.idempotence", "key.serializer", "value.serializer", "isolation.level");

  public static ClientSettings of(String bootstrapServers) {
    ClientVersion.check();
    return new ClientSettings(Map.of())
        .with(
            ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
            Arguments.text("bootstrapServers", bootstrapServers));
  }

  public ClientSettings with(String name, Object value) {
    if (FIXED.contains(name) && !Set.of("all", "-1", "true").contains(value.toString())) {
      throw new IllegalArgumentException(
          "Kafka's " + name + " cannot be set: the sink's guarantees depend on its own value");
    }
    KafkaSettings.checkAllowed(name, value);
    Map<String, Object> all = new HashMap<>(properties);
    all.put(name, value);
    return new ClientSettings(Map.copyOf(all));
  }

  public String servers() {
    return String.valueOf(properties.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG));
  }

  int maxRequestBytes() {
    return number(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, SourceRecord.MAX_BYTES);
  }

  boolean compresses() {
    return !"none".equals(properties.getOrDefault(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none"));
  }

  /** How long a call may go unanswered before it counts as an outage. */
  int timeoutMs() {
    return number(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MS);
  }

  private int number(String name, int absent) {
    return (Integer)
        ConfigDef.parseType(name, properties.getOrDefault(name, absent), ConfigDef.Type.INT);
  }

  /** The user's {@code transactional.id} is a prefix, so that instances never fence each other. */
  String newTransactionalId() {
    return properties.getOrDefault(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "cdcsink")
        + "-"
        + UUID.randomUUID();
  }

  KafkaProducer<byte[], byte[]> newProducer(@Nullable String transactionalId) {
    int linger = number(ProducerConfig.LINGER_MS_CONFIG, 50); // each batch ends with a flush
    Map<String, Object> all = new HashMap<>();
    all.put(ProducerConfig.LINGER_MS_CONFIG, linger);
    all.put(ProducerConfig.BATCH_SIZE_CONFIG, transactionalId == null ? 16 << 10 : 256 << 10);
    // A new partition can refuse one request and take the next, which would reorder records.
    all.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    all.put(ProducerConfig.SEND_BUFFER_CONFIG, -1);
    all.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 20);
    all.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, maxRequestBytes());
    all.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeoutMs());
    all.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeoutMs() + linger + 1_000);
    all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3L * timeoutMs());
    all.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 15_000);
    all.putAll(properties);
    all.put(ProducerConfig.ACKS_CONFIG, "all");
    all.compute(ProducerConfig.TRANSACTIONAL_ID_CONFIG, (name, prefix) -> transactionalId);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  KafkaConsumer<byte[], byte[]> newConsumer(IsolationLevel isolation) {
    Map<String, Object> all = connection();
    all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    all.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
    all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 32); // each may be large
    // The next read waits behind the fetch that the last one left open.
    all.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5);
    all.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** The addresses and the security settings. */
  Map<String, Object> connection() {
    Map<String, Object> all = KafkaSettings.adminProperties(properties);
    all.putIfAbsent(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_TIMEOUT_MS);
    // Only the producer's metrics are of use, and these clients start sooner without theirs.
    all.putIfAbsent(ProducerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    all.putIfAbsent(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    return all;
  }

  /** The properties hold passwords. */
  @Override
  public String toString() {
    return "ClientSettings[" + servers() + "]";
  }
}
