package io.cdcsink.cli.internal.config;

import io.cdcsink.debezium.DebeziumSource;
import io.cdcsink.source.Source;
import java.util.Map;

/** A {@code debezium} source. No class of Debezium's is loaded unless a file names one. */
final class DebeziumSettings {
  private DebeziumSettings() {}

  static Source read(Setting source) {
    Section section =
        source.section(
            Access.keysAnd(
                "slot",
                "publication",
                "allowFilteredPublication",
                "tables",
                "stopAt",
                "properties"));
    DebeziumSource.Builder builder =
        Access.read(
            section,
            DebeziumSource::builder,
            DebeziumSource.Builder::credentials,
            DebeziumSource.Builder::password,
            DebeziumSource.Builder::caCertificate);
    section.give("slot", builder::slot);
    section.give("publication", builder::publication);
    section.optional("tables").ifPresent(tables -> tables.run(() -> builder.tables(names(tables))));
    if (section
        .optional("allowFilteredPublication")
        .filter(on -> on.as(Scalars::flag))
        .isPresent()) {
      builder.allowFilteredPublication();
    }
    if (SourceSettings.stopsAtEnd(section)) {
      builder.stopAtEnd();
    }
    section
        .optional("properties")
        .map(Setting::entries)
        .orElse(Map.of())
        .forEach((name, value) -> value.give(text -> builder.property(name, text)));
    return builder.build();
  }

  /** A list, or one text with commas as Debezium's own setting has it. */
  private static String[] names(Setting tables) {
    return tables.isList() ? tables.texts() : tables.text().strip().split("\\s*,\\s*", 0);
  }
}
