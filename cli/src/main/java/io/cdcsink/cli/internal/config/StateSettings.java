package io.cdcsink.cli.internal.config;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.stores.PostgresCheckpoints;
import io.cdcsink.stores.RedisCheckpoints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code deadLetters} and {@code checkpoints} sections. */
final class StateSettings {
  private static final List<String> STORES = List.of("file", "redis", "postgres");

  private StateSettings() {}

  static void deadLetters(Setting setting, SourceSettings source, CdcPipeline.Builder pipeline) {
    Section section = setting.section("file", "topic", "bootstrapServers", "properties", "limit");
    Setting place = section.oneOf(List.of("file", "topic"));
    pipeline.deadLetters(
        place.name().equals("file")
            ? FileDeadLetters.of(place.path())
            : topic(place, section, source));
    section
        .optional("limit")
        .ifPresent(
            limit -> {
              Section numbers = limit.section("max", "outOfRecords");
              limit.run(
                  () ->
                      pipeline.deadLetterLimit(
                          numbers.required("max").as(Scalars::count),
                          numbers.required("outOfRecords").as(Scalars::count)));
            });
  }

  /** With no servers of its own, the topic is on the source's cluster, under the source's login. */
  private static DeadLetterQueue topic(Setting topic, Section section, SourceSettings source) {
    Section cluster =
        section.optional("bootstrapServers").isPresent()
            ? section
            : source
                .kafka()
                .orElseThrow(
                    () ->
                        topic.error(
                            "a dead-letter topic needs bootstrapServers when the source is not Kafka"));
    Map<String, String> properties = new HashMap<>();
    cluster.optional("properties").ifPresent(shared -> properties.putAll(shared.textEntries()));
    properties.remove("interceptor.classes"); // a consumer's are not a producer's
    section.optional("properties").ifPresent(own -> properties.putAll(own.textEntries()));
    return KafkaDeadLetters.of(
        String.join(",", cluster.required("bootstrapServers").texts()), topic.text(), properties);
  }

  static void checkpoints(Setting setting, CdcPipeline.Builder pipeline) {
    Section section = setting.section("file", "redis", "postgres", "interval");
    if (STORES.stream().anyMatch(store -> section.optional(store).isPresent())) {
      pipeline.checkpoints(store(section.oneOf(STORES)));
    }
    section.give("interval", text -> pipeline.checkpointInterval(Scalars.duration(text)));
  }

  private static CheckpointStore store(Setting place) {
    return switch (place.name()) {
      case "file" -> FileCheckpoints.of(place.path());
      case "redis" -> place.isSection() ? redis(place) : place.as(RedisCheckpoints::of);
      default -> place.isSection() ? postgres(place) : place.as(PostgresCheckpoints::of);
    };
  }

  private static CheckpointStore redis(Setting place) {
    Section section = place.section(Access.keysAnd("acceptEviction"));
    RedisCheckpoints store =
        Access.redis(
            section,
            RedisCheckpoints::of,
            RedisCheckpoints::withCredentials,
            RedisCheckpoints::withCaCertificate);
    return section.optional("acceptEviction").map(on -> on.as(Scalars::flag)).orElse(false)
        ? store.acceptEviction()
        : store;
  }

  private static CheckpointStore postgres(Setting place) {
    return Access.read(
        place.section(Access.keysAnd()),
        PostgresCheckpoints::of,
        PostgresCheckpoints::withCredentials,
        PostgresCheckpoints::withPassword,
        PostgresCheckpoints::withCaCertificate);
  }
}
