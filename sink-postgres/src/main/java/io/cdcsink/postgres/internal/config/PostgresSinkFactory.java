package io.cdcsink.postgres.internal.config;

import static io.cdcsink.config.ConfigType.Scalar.FLAG;
import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.config.internal.CommonKeys;
import io.cdcsink.config.internal.ConnectionKeys;
import io.cdcsink.postgres.NewColumns;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The {@code postgres} sink. */
public final class PostgresSinkFactory implements SinkFactory {
  private static final ConfigKey SOURCE_COLUMN =
      new ConfigKey(
          "sourceColumn",
          either(TEXT, mapOf(TEXT)),
          "A column for each row's source table, alone or with the template of its value.");

  private static final ConfigKey KEY =
      new ConfigKey(
          "postgres",
          sectionOf(
              ConnectionKeys.ALL,
              new ConfigKey("target", TEXT, "The template of a target table's name."),
              SOURCE_COLUMN,
              new ConfigKey(
                  "newColumns",
                  choice("stop", "ignore", "add"),
                  "What a column that the target lacks does."),
              new ConfigKey("createTables", FLAG, "Creates a target table that is missing."),
              new ConfigKey(
                  "sameTypesAsSource",
                  FLAG,
                  "The targets have a PostgreSQL source's own column types."),
              CommonKeys.TOMBSTONE_RETENTION),
          "Keeps rows in PostgreSQL tables.");

  @Override
  public ConfigKey key() {
    return KEY;
  }

  @Override
  public List<ConfigKey> tableKeys() {
    return List.of(
        new ConfigKey("target", TEXT, "The name of this table's target."), SOURCE_COLUMN);
  }

  @Override
  public Sink create(Setting settings, String name, Map<String, Section> tables) {
    Section section = settings.section();
    PostgresSink.Builder sink =
        ConnectionKeys.read(
                section,
                PostgresSink::builder,
                PostgresSink.Builder::credentials,
                PostgresSink.Builder::password,
                PostgresSink.Builder::caCertificate)
            .name(name);
    section.read("target", Setting::text, sink::target);
    tables.forEach(
        (table, own) -> own.read("target", Setting::text, target -> sink.targetFor(table, target)));
    readSourceColumn(section, sink::sourceColumn, sink::sourceColumn);
    tables.forEach(
        (table, own) ->
            readSourceColumn(
                own,
                column -> sink.sourceColumnFor(table, column),
                (column, value) -> sink.sourceColumnFor(table, column, value)));
    section.read(
        "newColumns",
        Setting::choice,
        policy -> sink.newColumns(NewColumns.valueOf(policy.toUpperCase(Locale.ROOT))));
    if (section.isOn("createTables")) {
      sink.createTables();
    }
    if (section.isOn("sameTypesAsSource")) {
      sink.sameTypesAsSource();
    }
    section.read("tombstoneRetention", Setting::duration, sink::tombstoneRetention);
    return sink.build();
  }

  private static void readSourceColumn(
      Section section, Consumer<String> alone, BiConsumer<String, String> withValue) {
    section.read(
        SOURCE_COLUMN.name(),
        setting -> setting,
        setting -> {
          if (!setting.isSection()) {
            alone.accept(setting.text());
          } else if (setting.textEntries().size() == 1) {
            setting.textEntries().forEach(withValue);
          } else {
            throw setting.error("sourceColumn takes one column, as in {shard: \"{database}\"}");
          }
        });
  }
}
