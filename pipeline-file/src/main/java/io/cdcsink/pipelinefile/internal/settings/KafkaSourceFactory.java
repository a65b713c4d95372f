package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.pipelinefile.internal.yaml.Scalars;
import io.cdcsink.source.Source;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The {@code kafka} source. */
public final class KafkaSourceFactory implements SourceFactory {
  private static final ConfigKey KAFKA =
      new ConfigKey(
          "kafka",
          sectionOf(
              new ConfigKey("bootstrapServers", listOf(TEXT), "The brokers, as HOST:PORT."),
              new ConfigKey("topics", listOf(TEXT), "The topics to read."),
              new ConfigKey("topicPattern", TEXT, "A regular expression for the topics to read."),
              new ConfigKey(
                  "groupId", TEXT, "The consumer group. By default, the pipeline's name."),
              new ConfigKey("startAt", TEXT, "Where a first run starts: beginning, end or a time."),
              new ConfigKey("stopAt", TEXT, "Where a run stops: never, end or a time."),
              new ConfigKey(
                  "connectTimeout", DURATION, "How long to wait for the brokers at the start."),
              new ConfigKey("properties", mapOf(TEXT), "Properties of Kafka's consumer.")),
          "Reads Kafka topics.");

  /** The source's settings, or empty if the source is not Kafka. */
  static Optional<Section> sectionIn(Section file) {
    return Optional.ofNullable(file.required("source").entries().get(KAFKA.name()))
        .map(kafka -> kafka.section(((ConfigType.SectionOf) KAFKA.type()).keys()));
  }

  @Override
  public ConfigKey key() {
    return KAFKA;
  }

  @Override
  public Source create(Setting settings) {
    Section kafka = settings.section();
    KafkaSource.Builder builder = KafkaSource.builder();
    builder.bootstrapServers(String.join(",", kafka.required("bootstrapServers").texts()));
    kafka
        .optional("groupId")
        .or(() -> settings.root().optional("name"))
        .orElseThrow(
            () -> settings.error("a pipeline that reads Kafka needs a name, which is its group id"))
        .as(builder::groupId);
    Setting topics = kafka.oneOf(List.of("topics", "topicPattern"));
    if (topics.name().equals("topics")) {
      builder.topics(String.join(",", topics.texts()).strip().split("\\s*,\\s*", 0));
    } else {
      topics.as(builder::topicPattern);
    }
    kafka.read(
        "startAt",
        Setting::text,
        text -> {
          switch (text.toLowerCase(Locale.ROOT)) {
            case "beginning" -> {}
            case "end" -> builder.startAtEnd();
            default -> builder.startAt(timeOr("beginning, end", text));
          }
        });
    kafka.read(
        "stopAt",
        Setting::text,
        text -> {
          switch (text.toLowerCase(Locale.ROOT)) {
            case "never" -> {}
            case "end" -> builder.stopAtEnd();
            default -> builder.stopAt(timeOr("never, end", text));
          }
        });
    kafka.read("connectTimeout", Setting::duration, builder::connectTimeout);
    kafka.read(
        "properties",
        Setting::entries,
        properties ->
            properties.forEach((name, value) -> value.as(text -> builder.property(name, text))));
    return builder.build();
  }

  private static Instant timeOr(String words, String text) {
    try {
      return Scalars.time(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          String.valueOf(e.getMessage()).replace("expected", "expected " + words + " or"), e);
    }
  }
}
