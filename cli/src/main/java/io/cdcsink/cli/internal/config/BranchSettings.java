package io.cdcsink.cli.internal.config;

import static java.util.Objects.requireNonNull;

import io.cdcsink.Branch;
import io.cdcsink.change.Change;
import io.cdcsink.sink.Delivery;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One item of {@code sinks}: a destination, and what applies to it alone. */
final class BranchSettings {
  private static final Map<String, SinkSettings> KINDS =
      new TreeMap<>(
          Map.of(
              "elasticsearch",
              new ElasticsearchSettings(),
              "postgres",
              new PostgresSettings(),
              "redis",
              new RedisSettings(),
              "redisInvalidation",
              new InvalidationSettings()));

  private BranchSettings() {}

  static Branch read(Setting item, Delivery inherited, boolean dedupe, ShapingSettings shaping) {
    List<String> kinds = List.copyOf(KINDS.keySet());
    Section section =
        item.section(
            Stream.concat(
                    kinds.stream(),
                    Stream.of("name", "tables", "filter", "truncates", "dedupe", "delivery"))
                .toList());
    Setting destination = section.oneOf(kinds);
    SinkSettings kind = requireNonNull(KINDS.get(destination.name()));
    Map<String, Section> tables =
        section.optional("tables").map(setting -> tables(setting, kind)).orElse(Map.of());
    String name = section.optional("name").map(Setting::text).orElse(destination.name());

    // A question mark says only that the stream may lack the table, which is nothing to a sink.
    Map<String, Section> bareTables = new LinkedHashMap<>();
    tables.forEach((table, settings) -> bareTables.put(table.replaceFirst("\\?$", ""), settings));

    Branch branch =
        Branch.to(kind.build(destination, name, bareTables))
            .delivery(DeliverySettings.read(section, inherited));
    if (dedupes(section, dedupe)) {
      branch = branch.dedupe();
    }
    if (!tables.isEmpty()) {
      branch = branch.tables(tables.keySet().toArray(String[]::new));
    }
    List<Predicate<Change>> filters = new ArrayList<>(shaping.filters(section));
    List<UnaryOperator<Change>> mappings = new ArrayList<>();
    tables.forEach(
        (table, settings) -> {
          filters.addAll(shaping.filters(table, settings));
          mappings.addAll(shaping.mappings(table, settings));
        });
    for (Predicate<Change> filter : filters) {
      branch = branch.filter(filter);
    }
    for (UnaryOperator<Change> mapping : mappings) {
      branch = branch.map(mapping);
    }
    return branch;
  }

  static boolean dedupes(Section section, boolean inherited) {
    return section.optional("dedupe").map(dedupe -> dedupe.as(Scalars::flag)).orElse(inherited);
  }

  /** A mapping of tables to their settings, or just a list of them. */
  private static Map<String, Section> tables(Setting setting, SinkSettings kind) {
    Map<String, Section> tables = new LinkedHashMap<>();
    if (setting.isSection() || setting.isEmpty()) {
      setting
          .entries()
          .forEach(
              (name, table) ->
                  tables.put(name, table.section(ShapingSettings.tableKeysAnd(kind.tableKeys()))));
    } else {
      Stream.of(setting.names()).forEach(table -> tables.put(table, Section.empty(setting)));
    }
    if (tables.isEmpty()) {
      throw setting.error("tables names no table. Leave it out to get them all");
    }
    return tables;
  }
}
