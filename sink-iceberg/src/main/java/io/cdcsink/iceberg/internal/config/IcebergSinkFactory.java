package io.cdcsink.iceberg.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.DURATION;
import static io.cdcsink.config.ConfigType.Scalar.PATH;
import static io.cdcsink.config.ConfigType.Scalar.SIZE;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.ConfigType;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.iceberg.IcebergSink;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Map;

/** The {@code iceberg} sink. */
public final class IcebergSinkFactory implements SinkFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "iceberg",
          ConfigType.sectionOf(
              new ConfigKey("path", PATH, "The folder that holds the tables."),
              new ConfigKey("url", TEXT, "The URL of a REST catalog, in place of a folder."),
              new ConfigKey(
                  "properties", ConfigType.mapOf(TEXT), "Iceberg's settings for a REST catalog."),
              new ConfigKey("namespace", TEXT, "The namespace of the tables."),
              new ConfigKey("target", TEXT, "The template of a history's name."),
              new ConfigKey(
                  "commitInterval", DURATION, "How long a change may wait for its commit."),
              new ConfigKey(
                  "commitSize", SIZE, "How much may wait for a commit, before compression.")),
          "Appends each table's history to an Apache Iceberg table.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(new ConfigKey("target", TEXT, "The name of this table's history."));
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    Setting catalog = section.oneOf(List.of("path", "url"));
    IcebergSink.Builder sink =
        catalog.name().equals("path")
            ? IcebergSink.builder(catalog.path())
            : catalog.as(IcebergSink::builder);
    section.read("properties", Setting::textEntries, all -> all.forEach(sink::property));
    section.read("namespace", Setting::text, sink::namespace);
    section.read("target", Setting::text, sink::target);
    tables.forEach(
        (table, own) -> own.read("target", Setting::text, target -> sink.targetFor(table, target)));
    section.read("commitInterval", Setting::duration, sink::commitInterval);
    section.read("commitSize", Setting::size, sink::commitSize);
    return sink.name(name).build();
  }
}
