package io.cdcsink.cli.config;

import io.cdcsink.CdcPipeline;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.kafka.KafkaDeadLetters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code deadLetters} and {@code checkpoints} sections. */
final class StateSettings {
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
    Section section = setting.section("interval");
    section.give("interval", text -> pipeline.checkpointInterval(Scalars.duration(text)));
  }
}
