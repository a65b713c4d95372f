package io.cdcsink.kafka.internal.client;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/** The settings of a {@code KafkaSource}, and the client properties that follow from them. */
public record KafkaSettings(
    Map<String, Object> properties,
    List<String> topics,
    @Nullable Pattern pattern,
    Instant startAt,
    @Nullable Instant stopAt,
    Duration connectTimeout) {
  public static final Instant BEGINNING = Instant.MIN;
  public static final Instant END = Instant.MAX;
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(8);

  /** Few, since each may be large. */
  private static final int RECORDS_PER_POLL = 32;

  // With any reset policy, Kafka skips an offset that has left the log with no more than a log
  // line.
  private static final Map<String, String> FIXED =
      Map.of(
          ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
          "false",
          ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
          "none",
          ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
          ByteArrayDeserializer.class.getName(),
          ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG,
          ByteArrayDeserializer.class.getName());

  /** Addresses are quoted in messages and in Kafka's own log, so they must hold no password. */
  public static String checkServers(String servers) {
    if (servers.contains("@")) {
      throw new IllegalArgumentException(
          "Kafka's addresses are host:port, with no user or password. Give those in sasl.jaas.config");
    }
    return servers;
  }

  public static void checkAllowed(String name, Object value) {
    if (name.equals(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG)) {
      checkServers(value.toString());
    }
    String fixed = FIXED.get(name);
    if (fixed != null && !fixed.equals(value.toString()) && !asksForBuffers(name, value)) {
      String instead =
          switch (name) {
            case ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG ->
                "offsets are committed after the sinks succeed";
            case ConsumerConfig.AUTO_OFFSET_RESET_CONFIG -> "use startAt";
            default -> "records are decoded by the pipeline's format";
          };
      throw new IllegalArgumentException("Kafka's " + name + " cannot be set: " + instead);
    }
  }

  private static boolean asksForBuffers(String name, Object value) {
    return name.equals(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG)
        && value.toString().equals(ByteBufferDeserializer.class.getName());
  }

  public String groupId() {
    return String.valueOf(properties.get(ConsumerConfig.GROUP_ID_CONFIG));
  }

  public String servers() {
    return String.valueOf(properties.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG));
  }

  boolean readsCommitted() {
    return !"read_uncommitted".equals(properties.get(ConsumerConfig.ISOLATION_LEVEL_CONFIG));
  }

  /** The user's max.poll.records limits a whole read, which is made of smaller polls. */
  public int recordsPerRead() {
    String name = ConsumerConfig.MAX_POLL_RECORDS_CONFIG;
    return (Integer)
        ConfigDef.parseType(name, properties.getOrDefault(name, 2_000), ConfigDef.Type.INT);
  }

  /** Under the consumer protocol, the broker chooses the assignor and the session timeout. */
  private boolean usesClassicProtocol() {
    return !"consumer".equalsIgnoreCase(String.valueOf(properties.get("group.protocol")));
  }

  /** The same with the Kafka client's own session timeout; null if the user chose a timeout. */
  public @Nullable KafkaSettings withKafkasSessionTimeout() {
    Map<String, Object> all = new HashMap<>(properties);
    Object chosen =
        all.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SessionTimeout.KAFKA_DEFAULT_MS);
    return chosen != null
        ? null
        : new KafkaSettings(all, topics, pattern, startAt, stopAt, connectTimeout);
  }

  /** The consumer's values are byte buffers, or arrays if its interceptors may expect those. */
  public Map<String, Object> consumerProperties() {
    Map<String, Object> all = new HashMap<>();
    all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    all.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
    // The system then sizes the socket's buffer, and a fetch arrives while the last is decoded.
    all.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    all.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, 30_000);
    // A resumed partition, and a closing consumer, wait for the open fetch of the idle partitions.
    all.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    if (usesClassicProtocol()) {
      all.putAll(SessionTimeout.properties(properties));
      // Kafka's default assignor gives every one-partition topic to the same instance.
      all.put(
          ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
          CooperativeStickyAssignor.class.getName());
    }
    all.putAll(properties);
    all.putAll(FIXED);
    // A slice of the fetch saves copying the value's schema.
    if (!properties.containsKey(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG)
        || properties.entrySet().stream().anyMatch(p -> asksForBuffers(p.getKey(), p.getValue()))) {
      all.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteBufferDeserializer.class);
    }
    all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Math.min(RECORDS_PER_POLL, recordsPerRead()));
    return all;
  }

  public Map<String, Object> grouplessProperties() {
    Map<String, Object> all = consumerProperties();
    all.keySet().removeIf(name -> name.startsWith("group."));
    return all;
  }

  /** All but the consumer's own, so that those of a login plug-in are kept. */
  public static Map<String, Object> adminProperties(Map<String, Object> properties) {
    Map<String, Object> admin = new HashMap<>(properties);
    admin
        .keySet()
        .removeIf(
            name ->
                ConsumerConfig.configNames().contains(name)
                    && !AdminClientConfig.configNames().contains(name));
    return admin;
  }

  /** The properties hold passwords. */
  @Override
  public String toString() {
    return "KafkaSettings[" + servers() + "]";
  }
}
