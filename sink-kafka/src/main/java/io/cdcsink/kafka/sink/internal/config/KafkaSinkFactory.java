package io.cdcsink.kafka.sink.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.COUNT;
import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.kafka.sink.KafkaOutboxSink;
import io.cdcsink.kafka.sink.KafkaSink;
import io.cdcsink.kafka.sink.KafkaSinkBuilder;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The {@code kafka} sink, which publishes rows, or with {@code outbox} events. */
public final class KafkaSinkFactory implements SinkFactory {
  private static final List<ConfigKey> FOR_ROWS =
      List.of(
          new ConfigKey("everyChange", FLAG, "Publishes each change, not only a row's newest."),
          new ConfigKey(
              "tombstoneRetention", DURATION, "How long a delete stays, as a null value."),
          new ConfigKey("renamed", mapOf(TEXT), "Tables that were renamed in the source."),
          new ConfigKey("marksTopic", TEXT, "The topic for marks."),
          new ConfigKey("directory", PATH, "The folder for the local copy of the topics."));

  private static final ConfigType OUTBOX =
      sectionOf(
          new ConfigKey("id", TEXT, "The column for the header id."),
          new ConfigKey("key", TEXT, "The column for the record's key."),
          new ConfigKey("payload", TEXT, "The column for the record's value."),
          new ConfigKey("timestamp", TEXT, "The column for the record's timestamp."),
          new ConfigKey("placement", listOf(TEXT), "More columns, as COLUMN:PLACE:NAME."),
          new ConfigKey("tombstoneOnEmptyPayload", FLAG, "Publishes a blank payload as null."));

  private static final ConfigKey KEY =
      new ConfigKey(
          "kafka",
          sectionOf(
              FOR_ROWS,
              new ConfigKey("bootstrapServers", listOf(TEXT), "The brokers, as HOST:PORT."),
              new ConfigKey("properties", mapOf(TEXT), "Properties of Kafka's producer."),
              new ConfigKey("target", TEXT, "The template of a topic's name."),
              new ConfigKey("partitions", COUNT, "The partitions of a new topic."),
              new ConfigKey("replicas", COUNT, "The replication factor of a new topic."),
              new ConfigKey("topicConfig", mapOf(TEXT), "The settings of a new topic."),
              new ConfigKey("headers", listOf(TEXT), "The source's headers to pass on."),
              new ConfigKey("outbox", either(FLAG, OUTBOX), "Publishes an outbox's events.")),
          "Publishes changes to Kafka topics.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(new ConfigKey("target", TEXT, "The template of this table's topic."));
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    Optional<Setting> outbox =
        section.optional("outbox").filter(on -> on.isSection() || on.isEmpty() || on.flag());
    return outbox.isPresent()
        ? outbox(section, outbox.get(), name, tables)
        : rows(section, name, tables);
  }

  private static Sink rows(Section section, String name, Map<String, Section> tables) {
    KafkaSink.Builder sink = builder(section, KafkaSink::builder).name(name);
    section.read("target", Setting::text, sink::target);
    tables.forEach(
        (table, own) -> own.read("target", Setting::text, target -> sink.targetFor(table, target)));
    if (section.isOn("everyChange")) {
      sink.everyChange();
    }
    section.read("tombstoneRetention", Setting::duration, sink::tombstoneRetention);
    section.read("renamed", Setting::textEntries, names -> names.forEach(sink::renamed));
    section.read("marksTopic", Setting::text, sink::marksTopic);
    section.read("directory", Setting::path, sink::directory);
    return sink.build();
  }

  private static Sink outbox(
      Section section, Setting outbox, String name, Map<String, Section> tables) {
    Stream.concat(
            FOR_ROWS.stream().map(key -> section.optional(key.name())),
            tables.values().stream().map(table -> table.optional("target")))
        .flatMap(Optional::stream)
        .forEach(
            setting -> {
              throw setting.error(setting.name() + " has no meaning here for an outbox. Remove it");
            });
    KafkaOutboxSink.Builder sink = builder(section, KafkaOutboxSink::builder).name(name);
    section.read("target", Setting::text, sink::target);
    if (outbox.isSection()) {
      Section columns = outbox.section();
      columns.read("id", Setting::text, sink::id);
      columns.read("key", Setting::text, sink::key);
      columns.read("payload", Setting::text, sink::payload);
      columns.read("timestamp", Setting::text, sink::timestamp);
      columns.read("placement", Setting::texts, sink::placement);
      if (columns.isOn("tombstoneOnEmptyPayload")) {
        sink.tombstoneOnEmptyPayload();
      }
    }
    return sink.build();
  }

  private static <B extends KafkaSinkBuilder<B>> B builder(
      Section section, Function<String, B> on) {
    Setting servers = section.required("bootstrapServers");
    B sink = servers.check(() -> on.apply(String.join(",", servers.texts())));
    section.read(
        "properties",
        Setting::entries,
        all -> all.forEach((name, value) -> value.as(text -> sink.property(name, text))));
    section.read("partitions", Setting::count, sink::partitions);
    section.read("replicas", Setting::count, sink::replicas);
    section.read("topicConfig", Setting::textEntries, all -> all.forEach(sink::topicConfig));
    section.read("headers", Setting::names, sink::headers);
    return sink;
  }
}
