package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.COUNT;
import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.CdcPipeline;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.kafka.KafkaDeadLetters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code deadLetters} section. */
final class DeadLetterSettings {
  static final ConfigType TYPE =
      sectionOf(
          new ConfigKey("file", PATH, "A file of JSON lines."),
          new ConfigKey("topic", TEXT, "A Kafka topic."),
          new ConfigKey(
              "bootstrapServers", listOf(TEXT), "The topic's cluster. By default, the source's."),
          new ConfigKey("properties", mapOf(TEXT), "Properties of Kafka's producer."),
          new ConfigKey(
              "limit",
              sectionOf(
                  new ConfigKey("max", COUNT, "The most dead letters."),
                  new ConfigKey(
                      "outOfRecords", COUNT, "The records among which they are counted.")),
              "Stops the pipeline when too many changes fail."));

  private DeadLetterSettings() {}

  static void read(Setting setting, CdcPipeline.Builder pipeline) {
    Section section = setting.section();
    Setting place = section.oneOf(List.of("file", "topic"));
    pipeline.deadLetters(
        place.name().equals("file") ? FileDeadLetters.of(place.path()) : topic(place, section));
    section.read(
        "limit",
        Setting::section,
        limit ->
            pipeline.deadLetterLimit(
                limit.required("max").count(), limit.required("outOfRecords").count()));
  }

  /** With no servers of its own, the topic is on the source's cluster, under the source's login. */
  private static DeadLetterQueue topic(Setting topic, Section section) {
    Section cluster =
        section.optional("bootstrapServers").isPresent()
            ? section
            : KafkaSourceFactory.sectionIn(topic.root())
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
}
