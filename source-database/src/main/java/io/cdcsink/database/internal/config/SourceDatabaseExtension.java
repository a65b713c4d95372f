package io.cdcsink.database.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.CdcPipeline;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.PipelineExtension;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.database.DebeziumDatabase;

/** The top-level key {@code sourceDatabase}. */
public final class SourceDatabaseExtension implements PipelineExtension {
  private static final ConfigKey KEY =
      new ConfigKey(
          "sourceDatabase",
          sectionOf(
              ConnectionKeys.ALL,
              new ConfigKey(
                  "connector",
                  mapOf(TEXT),
                  "The connector's properties, for what its records do not show.")),
          "The database that the stream comes from.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public void configure(Setting settings, CdcPipeline.Builder pipeline) {
    Section section = settings.section();
    DebeziumDatabase.Builder database =
        ConnectionKeys.read(
            section,
            DebeziumDatabase::builder,
            DebeziumDatabase.Builder::credentials,
            DebeziumDatabase.Builder::password,
            DebeziumDatabase.Builder::caCertificate);
    section.read(
        "connector",
        Setting::entries,
        properties ->
            properties.forEach((name, value) -> database.connectorProperty(name, value.text())));
    pipeline.sourceDatabase(database.build());
  }
}
