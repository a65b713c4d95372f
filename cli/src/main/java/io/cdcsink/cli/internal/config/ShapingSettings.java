package io.cdcsink.cli.internal.config;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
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
  private final Optional<Setting> redactSecret;

  ShapingSettings(Optional<Setting> redactSecret) {
    this.redactSecret = redactSecret;
  }

  static List<String> tableKeysAnd(String... others) {
    return Stream.concat(
            Stream.of(others),
            Stream.of("filter", "keepRows", "compute", "redact", "select", "drop", "rename"))
        .toList();
  }

  /** The section's {@code truncates} and {@code filter}. */
  List<Predicate<Change>> filters(Section section) {
    return Stream.concat(
            section.optional("truncates").map(ShapingSettings::truncates).stream(),
            section.optional("filter").map(Expression::overChanges).stream())
        .toList();
  }

  /** A table's {@code filter}, which lets other tables pass. */
  List<Predicate<Change>> filters(String table, Section section) {
    return filters(section).stream().map(Filters.tables(table).negate()::or).toList();
  }

  private static Predicate<Change> truncates(Setting setting) {
    String policy = setting.choice("apply", "ignore", "stop");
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
    return new DescribedTest<>(passes, table -> "true");
  }

  /**
   * In a fixed order, with {@code rename} last, so that every key uses the source's column names.
   */
  List<UnaryOperator<Change>> mappings(String table, Section section) {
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
                  redactSecret.orElseThrow(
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
