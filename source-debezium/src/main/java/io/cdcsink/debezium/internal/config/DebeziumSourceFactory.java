package io.cdcsink.debezium.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SourceFactory;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.debezium.DebeziumSource;
import io.cdcsink.source.Source;

/** The {@code debezium} source. */
public final class DebeziumSourceFactory implements SourceFactory {
  private static final ConfigKey KEY =
      new ConfigKey(
          "debezium",
          sectionOf(
              ConnectionKeys.ALL,
              new ConfigKey("slot", TEXT, "The replication slot."),
              new ConfigKey("publication", TEXT, "The publication."),
              new ConfigKey(
                  "allowFilteredPublication",
                  FLAG,
                  "Runs even if the publication leaves out changes."),
              new ConfigKey("tables", listOf(TEXT), "The tables to read."),
              new ConfigKey("stopAt", choice("never", "end"), "Where a run stops."),
              new ConfigKey("properties", mapOf(TEXT), "Properties of Debezium's connector.")),
          "Reads a database's log with embedded Debezium.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public Source create(Setting settings) {
    Section section = settings.section();
    DebeziumSource.Builder source =
        ConnectionKeys.read(
            section,
            DebeziumSource::builder,
            DebeziumSource.Builder::credentials,
            DebeziumSource.Builder::password,
            DebeziumSource.Builder::caCertificate);
    section.read("slot", Setting::text, source::slot);
    section.read("publication", Setting::text, source::publication);
    section.read("tables", DebeziumSourceFactory::names, source::tables);
    if (section.isOn("allowFilteredPublication")) {
      source.allowFilteredPublication();
    }
    if (section.optional("stopAt").map(Setting::choice).orElse("never").equals("end")) {
      source.stopAtEnd();
    }
    section.read(
        "properties",
        Setting::entries,
        properties ->
            properties.forEach((name, value) -> value.as(text -> source.property(name, text))));
    return source.build();
  }

  /** A list, or one text with commas as Debezium's own setting has it. */
  private static String[] names(Setting tables) {
    return tables.isList() ? tables.texts() : tables.text().strip().split("\\s*,\\s*", 0);
  }
}
