package io.cdcsink.kafka.internal.deadletter;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import io.cdcsink.source.SourceRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ensures that a topic of dead letters exists, and that Kafka deletes none of them. Blocks. */
public record DeadLetterTopic(Admin admin, String name) {
  private static final Logger log = LoggerFactory.getLogger(DeadLetterTopic.class);
  private static final int TIMEOUT_MS = (int) KafkaSettings.CONNECT_TIMEOUT.toMillis();
  private static final Map<String, String> KEEP_ALL =
      Map.of(
          RETENTION_MS_CONFIG, "-1",
          RETENTION_BYTES_CONFIG, "-1",
          CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE);

  public void prepare() {
    prepare(false);
  }

  /** Fails as {@link #prepare()} would. Kafka only validates the requests. */
  public void check() {
    prepare(true);
  }

  private void prepare(boolean validateOnly) {
    var options = new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS);
    Supplier<Boolean> isMissing =
        () ->
            TopicAdmin.failsWith(
                admin.describeTopics(List.of(name), options).allTopicNames(),
                UnknownTopicOrPartitionException.class);
    if (TopicAdmin.firstCall(admin, isMissing)) {
      create(validateOnly);
    } else {
      removeRetentionLimits(validateOnly);
    }
  }

  private void create(boolean validateOnly) {
    Map<String, String> configs = new HashMap<>(KEEP_ALL);
    configs.put(MAX_MESSAGE_BYTES_CONFIG, String.valueOf(SourceRecord.MAX_BYTES));
    NewTopic topic = new NewTopic(name, Optional.of(1), Optional.empty()).configs(configs);
    // Another instance may have been quicker.
    TopicAdmin.failsWith(
        admin
            .createTopics(
                List.of(topic),
                new CreateTopicsOptions().validateOnly(validateOnly).timeoutMs(TIMEOUT_MS))
            .all(),
        TopicExistsException.class);
  }

  /** Lifts the limits that the topic has from its broker. Its own are not ours to change. */
  private void removeRetentionLimits(boolean validateOnly) {
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
    var described =
        admin.describeConfigs(List.of(topic), new DescribeConfigsOptions().timeoutMs(TIMEOUT_MS));
    if (TopicAdmin.failsWith(described.all(), AuthorizationException.class)) {
      log.warn("Without DescribeConfigs on topic {}, its retention cannot be checked", name);
      return;
    }
    List<ConfigEntry> limits =
        TopicAdmin.await(described.all()).values().stream()
            .map(Config::entries)
            .flatMap(entries -> entries.stream().filter(DeadLetterTopic::deletesDeadLetters))
            .toList();
    if (limits.stream().anyMatch(DeadLetterTopic::isTopicsOwn)) {
      throw stop(limits);
    }
    List<AlterConfigOp> lifting =
        limits.stream()
            .map(limit -> new ConfigEntry(limit.name(), KEEP_ALL.get(limit.name())))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    if (lifting.isEmpty()) {
      return;
    }
    try {
      var options = new AlterConfigsOptions().validateOnly(validateOnly).timeoutMs(TIMEOUT_MS);
      TopicAdmin.await(admin.incrementalAlterConfigs(Map.of(topic, lifting), options).all());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RetriableException ? e : stop(limits);
    }
    if (!validateOnly) {
      log.info(
          "Set {} on topic {}, so that it keeps every dead letter", keepAllSettings(limits), name);
    }
  }

  /** An age that is set on the topic itself is a decision on how long rows may be kept. */
  private static boolean deletesDeadLetters(ConfigEntry entry) {
    return KEEP_ALL.containsKey(entry.name())
        && entry.value() != null
        && !entry.value().equals(KEEP_ALL.get(entry.name()))
        && !(entry.name().equals(RETENTION_MS_CONFIG) && isTopicsOwn(entry));
  }

  private static boolean isTopicsOwn(ConfigEntry entry) {
    return entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
  }

  private SetupException stop(List<ConfigEntry> limits) {
    return new SetupException(
        ("Topic %s has %s, so Kafka would delete dead letters. Run kafka-configs --alter --topic"
                + " %1$s --add-config %s, or name another topic.")
            .formatted(
                name,
                limits.stream()
                    .map(limit -> limit.name() + "=" + limit.value())
                    .collect(Collectors.joining(" and ")),
                keepAllSettings(limits)));
  }

  private static String keepAllSettings(List<ConfigEntry> limits) {
    return limits.stream()
        .map(limit -> limit.name() + "=" + KEEP_ALL.get(limit.name()))
        .collect(Collectors.joining(","));
  }
}
