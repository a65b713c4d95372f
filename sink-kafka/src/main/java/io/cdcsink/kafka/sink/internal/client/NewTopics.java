package io.cdcsink.kafka.sink.internal.client;

import io.cdcsink.internal.shared.Arguments;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/** How a missing topic is created. A count that is null is the broker's default. */
public record NewTopics(
    @Nullable Integer partitions, @Nullable Integer replicas, Map<String, String> configs) {
  public static final NewTopics DEFAULTS = new NewTopics(null, null, Map.of());

  public NewTopics withPartitions(int count) {
    return new NewTopics(Arguments.between("partitions", count, 1, 10_000), replicas, configs);
  }

  public NewTopics withReplicas(int count) {
    return new NewTopics(partitions, Arguments.between("replicas", count, 1, 100), configs);
  }

  public NewTopics with(String config, String value) {
    Map<String, String> all = new HashMap<>(configs);
    all.put(config, value);
    return new NewTopics(partitions, replicas, Map.copyOf(all));
  }

  NewTopic named(String name) {
    return new NewTopic(
            name,
            Optional.ofNullable(partitions),
            Optional.ofNullable(replicas).map(Integer::shortValue))
        .configs(configs);
  }
}
