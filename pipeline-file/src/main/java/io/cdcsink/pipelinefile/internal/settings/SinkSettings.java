package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.either;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;
import static io.cdcsink.config.ConfigType.sectionOf;

import io.cdcsink.Branch;
import io.cdcsink.change.Change;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.config.SinkFactory;
import io.cdcsink.pipelinefile.internal.yaml.YamlSection;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The items of {@code sinks}: each a destination, and what applies to that destination alone. */
final class SinkSettings {
  private static final ConfigKey SOFT_DELETE =
      new ConfigKey(
          "softDelete", TEXT, "A column for the time of a row's delete, which then keeps the row.");

  private static final List<ConfigKey> TABLE_KEYS =
      Stream.concat(ShapingSettings.TABLE_KEYS.stream(), Stream.of(SOFT_DELETE)).toList();

  static final List<ConfigKey> KEYS =
      List.of(
          new ConfigKey("name", TEXT, "Names the sink in checkpoints, dead letters and metrics."),
          new ConfigKey(
              "tables",
              either(listOf(TEXT), mapOf(sectionOf(TABLE_KEYS))),
              "The only tables that the sink gets, with their targets and shaping."),
          ShapingSettings.FILTER,
          ShapingSettings.TRUNCATES,
          DeliverySettings.DEDUPE,
          DeliverySettings.DELIVERY);

  private final Factories<SinkFactory> factories = new Factories<>(SinkFactory.class, "sink", KEYS);

  Branch read(Setting item) {
    Section section = factories.section(item);
    SinkFactory factory = factories.selectedIn(section);
    Map<String, Section> tables =
        section.optional("tables").map(setting -> tables(setting, factory)).orElse(Map.of());

    Branch branch = DeliverySettings.branchTo(sink(factory, section, tables), item.root(), section);
    if (!tables.isEmpty()) {
      branch = branch.tables(tables.keySet().toArray(String[]::new));
    }
    List<Predicate<Change>> filters = new ArrayList<>(ShapingSettings.filters(section));
    List<UnaryOperator<Change>> mappings = new ArrayList<>();
    tables.forEach(
        (table, settings) -> {
          filters.addAll(ShapingSettings.filters(table, settings));
          mappings.addAll(ShapingSettings.mappings(table, settings));
        });
    for (Predicate<Change> filter : filters) {
      branch = branch.filter(filter);
    }
    for (UnaryOperator<Change> mapping : mappings) {
      branch = branch.map(mapping);
    }
    for (Map.Entry<String, Section> table : tables.entrySet()) {
      Branch sofar = branch;
      branch =
          table
              .getValue()
              .optional(SOFT_DELETE.name())
              .map(column -> column.as(name -> sofar.softDelete(table.getKey(), name)))
              .orElse(sofar);
    }
    return branch;
  }

  private static Sink sink(SinkFactory factory, Section section, Map<String, Section> tables) {
    // A question mark says only that the stream may lack the table, which is nothing to a sink.
    Map<String, Section> bareTables = new LinkedHashMap<>();
    tables.forEach((table, settings) -> bareTables.put(table.replaceFirst("\\?$", ""), settings));
    Optional<Setting> given = section.optional("name");
    String name = given.map(Setting::text).orElse(factory.key().name());
    Sink sink =
        Factories.create(factory, section, settings -> factory.create(settings, name, bareTables));
    if (given.isPresent() && !sink.name().strip().equals(name.strip())) {
      throw given
          .get()
          .error(
              "%s names its sink \"%s\" and not \"%s\". Leave name out, or have the factory pass it on"
                  .formatted(factory.getClass().getName(), sink.name(), name));
    }
    return sink;
  }

  /** A mapping of tables to their settings, or just a list of tables. */
  private static Map<String, Section> tables(Setting setting, SinkFactory factory) {
    Map<String, Section> tables = new LinkedHashMap<>();
    if (setting.isSection() || setting.isEmpty()) {
      setting
          .entries()
          .forEach((name, table) -> tables.put(name, table.section(factory.tableKeys())));
    } else {
      List<String> keys =
          Stream.concat(factory.tableKeys().stream(), TABLE_KEYS.stream())
              .map(ConfigKey::name)
              .toList();
      Stream.of(setting.names())
          .forEach(table -> tables.put(table, new YamlSection(setting, Map.of(), keys)));
    }
    if (tables.isEmpty()) {
      throw setting.error("tables names no table. Leave it out to get them all");
    }
    return tables;
  }
}
