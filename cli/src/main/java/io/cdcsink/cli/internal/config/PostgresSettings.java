package io.cdcsink.cli.internal.config;

import io.cdcsink.postgres.NewColumns;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.sink.Sink;
import java.util.Locale;
import java.util.Map;

/** A {@code postgres} sink. */
final class PostgresSettings implements SinkSettings {
  @Override
  public String[] tableKeys() {
    return new String[] {"target"};
  }

  @Override
  public Sink build(Setting destination, String name, Map<String, Section> tables) {
    Section section =
        destination.section(
            Access.keysAnd(
                "target", "newColumns", "createTables", "sameTypesAsSource", "tombstoneRetention"));
    PostgresSink.Builder sink =
        Access.read(
            section,
            PostgresSink::builder,
            PostgresSink.Builder::credentials,
            PostgresSink.Builder::password,
            PostgresSink.Builder::caCertificate);
    destination.run(() -> sink.name(name));
    section.give("target", sink::target);
    tables.forEach((table, own) -> own.give("target", target -> sink.targetFor(table, target)));
    section
        .optional("newColumns")
        .map(policy -> policy.choice("stop", "ignore", "add").toUpperCase(Locale.ROOT))
        .ifPresent(policy -> sink.newColumns(NewColumns.valueOf(policy)));
    if (isOn(section, "createTables")) {
      sink.createTables();
    }
    if (isOn(section, "sameTypesAsSource")) {
      sink.sameTypesAsSource();
    }
    section.give("tombstoneRetention", text -> sink.tombstoneRetention(Scalars.duration(text)));
    return sink.build();
  }

  private static boolean isOn(Section section, String key) {
    return section.optional(key).map(flag -> flag.as(Scalars::flag)).orElse(false);
  }
}
