package io.cdcsink.kafka.internal.consumer;

import static java.util.stream.Collectors.joining;

import io.cdcsink.check.Finding;
import io.cdcsink.kafka.internal.client.KafkaFailures;
import io.cdcsink.kafka.internal.client.KafkaSettings;
import io.cdcsink.kafka.internal.client.TopicAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;

/** Says which of the source's topics remove changes that a stopped pipeline has yet to read. */
public final class RetentionCheck {
  private static final int MAX_NAMED = 5;

  private RetentionCheck() {}

  /** Blocks. It fails as a run's start does if Kafka is out of reach or lacks a topic. */
  public static void run(KafkaSettings settings, Consumer<Finding> findings) {
    try (var topics = new TopicAdmin(settings)) {
      List<ConfigResource> read =
          topics.partitions().stream()
              .map(partition -> new ConfigResource(ConfigResource.Type.TOPIC, partition.topic()))
              .distinct()
              .toList();
      var options = new DescribeConfigsOptions().timeoutMs(topics.timeoutMs());
      var configs = topics.admin().describeConfigs(read, options).all();
      if (TopicAdmin.failsWith(configs, AuthorizationException.class)) {
        findings.accept(
            Finding.notChecked("To have the topics' retention checked, allow DescribeConfigs."));
        return;
      }
      Map<String, List<String>> topicsByRisk = new TreeMap<>();
      TopicAdmin.await(configs)
          .forEach(
              (topic, config) ->
                  risks(config)
                      .forEach(
                          risk ->
                              topicsByRisk
                                  .computeIfAbsent(risk, r -> new ArrayList<>())
                                  .add(topic.name())));
      topicsByRisk.forEach(
          (risk, names) -> findings.accept(Finding.advice(some(names) + ": " + risk)));
    } catch (RuntimeException e) {
      throw KafkaFailures.atStart(e, settings.servers());
    }
  }

  private static List<String> risks(Config config) {
    List<String> risks = new ArrayList<>();
    String policy = value(config, "cleanup.policy");
    for (String limit : List.of("retention.ms", "retention.bytes")) {
      if (policy.contains("delete") && !value(config, limit).startsWith("-")) {
        risks.add(
            ("%s is %s. Past that limit, a stopped pipeline has a gap, and a new or lost copy needs a"
                    + " backfill. To keep every row, set cleanup.policy=compact.")
                .formatted(limit, value(config, limit)));
      }
    }
    String tombstones = value(config, "delete.retention.ms");
    if (policy.contains("compact") && !tombstones.equals(String.valueOf(Long.MAX_VALUE))) {
      risks.add(
          ("delete.retention.ms is %s. Compaction can remove a delete after that time, and leaves no"
                  + " sign of it. Raise it above the longest stop that the pipeline may have.")
              .formatted(tombstones));
    }
    return risks;
  }

  private static String value(Config config, String name) {
    return Optional.ofNullable(config.get(name)).map(ConfigEntry::value).orElse("-1");
  }

  private static String some(List<String> topics) {
    return (topics.size() == 1 ? "Topic " : "Topics ")
        + topics.stream().sorted().limit(MAX_NAMED).collect(joining(", "))
        + (topics.size() > MAX_NAMED ? " and " + (topics.size() - MAX_NAMED) + " more" : "");
  }
}
