package io.cdcsink.pipelinefile.internal.settings;

import static io.cdcsink.config.ConfigType.Scalar.TEXT;
import static io.cdcsink.config.ConfigType.choice;
import static io.cdcsink.config.ConfigType.listOf;
import static io.cdcsink.config.ConfigType.mapOf;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.config.ConfigKey;
import io.cdcsink.config.Section;
import io.cdcsink.config.Setting;
import io.cdcsink.failure.SetupException;
import io.cdcsink.shape.Filters;
import io.cdcsink.shape.Mappings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The keys that filter changes and shape rows, for the pipeline or for one sink. */
final class ShapingSettings {
  static final ConfigKey FILTER =
      new ConfigKey("filter", TEXT, "A CEL expression that a change must match.");
  static final ConfigKey TRUNCATES =
      new ConfigKey("truncates", choice("apply", "ignore", "stop"), "What a truncate does.");
  static final List<ConfigKey> TABLE_KEYS =
      List.of(
          FILTER,
          new ConfigKey(
              "keepRows", TEXT, "A CEL expression that a row must match to be in the copy."),
          new ConfigKey("compute", mapOf(TEXT), "New columns, each with its CEL expression."),
          new ConfigKey("redact", listOf(TEXT), "The columns to replace with a keyed hash."),
          new ConfigKey("select", listOf(TEXT), "The only columns to keep."),
          new ConfigKey("drop", listOf(TEXT), "The columns to leave out."),
          new ConfigKey("rename", mapOf(TEXT), "Columns, each with its new name."));

  private ShapingSettings() {}

  /** The section's {@code truncates} and {@code filter}. */
  static List<Predicate<Change>> filters(Section section) {
    return Stream.concat(
            section.optional("truncates").map(ShapingSettings::truncates).stream(),
            filter(section).stream())
        .toList();
  }

  /** A table's {@code filter}, which lets other tables pass. */
  static List<Predicate<Change>> filters(String table, Section section) {
    return filter(section).stream().map(Filters.tables(table).negate()::or).toList();
  }

  private static Optional<Predicate<Change>> filter(Section section) {
    // A method reference would load CEL for a file that has no filter.
    return section.optional("filter").map(filter -> Expression.overChanges(filter));
  }

  private static Predicate<Change> truncates(Setting setting) {
    String policy = setting.choice();
    Predicate<Change> passes =
        change -> {
          if (change.operation() == Operation.TRUNCATE && policy.equals("stop")) {
            throw new SetupException(
                "Table %s was truncated. Set truncates to apply or ignore to go on."
                    .formatted(change.table()));
          }
          return change.operation() != Operation.TRUNCATE || policy.equals("apply");
        };
    // Another policy is the way past a truncate, so it must not stop the pipeline in its turn.
    return new DescribedPredicate<>(passes, table -> "true");
  }

  /**
   * In a fixed order, with {@code rename} last, so that every key uses the source's column names.
   */
  static List<UnaryOperator<Change>> mappings(String table, Section section) {
    List<UnaryOperator<Change>> mappings = new ArrayList<>();
    section
        .optional("keepRows")
        .ifPresent(rule -> mappings.add(Mappings.keepRows(Expression.overRows(rule))));
    Map<String, Setting> computed =
        section.optional("compute").map(Setting::entries).orElse(Map.of());
    computed.forEach(
        (column, value) -> mappings.add(Mappings.compute(column, Expression.valueOfRow(value))));
    section
        .optional("redact")
        .ifPresent(
            columns -> {
              Setting secret =
                  columns
                      .root()
                      .optional("redactSecret")
                      .orElseThrow(
                          () ->
                              columns.error(
                                  "redact needs a redactSecret at the top of the file, such as ${REDACT_SECRET}"));
              mappings.add(secret.as(text -> Mappings.redact(text, columns.names())));
            });
    section
        .optional("select")
        .ifPresent(
            columns ->
                mappings.add(
                    Mappings.select(
                        Stream.concat(Stream.of(columns.names()), computed.keySet().stream())
                            .toArray(String[]::new))));
    section.optional("drop").ifPresent(columns -> mappings.add(Mappings.drop(columns.names())));
    section
        .optional("rename")
        .ifPresent(names -> mappings.add(Mappings.rename(names.textEntries())));
    return mappings.stream().map(mapping -> Mappings.forTable(table, mapping)).toList();
  }
}
