package io.cdcsink.postgres.internal.value;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.catalog.Column;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes the stop for encoded values of unknown type, with the lines that declare their types. */
record TypeAdvice(Table source, Row row, boolean mysql) {
  private static final String SAME_TYPES =
      """
      Or, if the tables have a PostgreSQL source's own definitions and the connector's modes are the \
      defaults, add this to the postgres sink, beside url:
            sameTypesAsSource: true
      In Java, that is sameTypesAsSource() on the sink's builder.""";

  /** {@code objection} says why sameTypesAsSource cannot apply, if it cannot. */
  SetupException stop(String target, Map<String, Column> columns, Optional<String> objection) {
    return new SetupException(
        """
        The stream does not say how columns %s of %s are encoded, and %s cannot tell the source's scale, \
        unit or encoding. Turn on the stream's schemas, or declare the types as the source's DDL has them, \
        with its numbers for the words in capitals (in Java, types(...) on the pipeline):
        tables:
          %s:
            types:
        %s
        %s"""
            .formatted(
                columns.keySet(),
                source,
                target,
                yaml(source.name()),
                columns.entrySet().stream()
                    .map(entry -> line(entry.getKey(), entry.getValue()))
                    .collect(joining("\n")),
                objection
                    .map("The setting sameTypesAsSource does not apply, since %s."::formatted)
                    .orElse(SAME_TYPES)));
  }

  /** A size is never taken from the target, since a wrong one would be pasted unread. */
  private String line(String name, Column column) {
    Object value = row.get(name);
    String type =
        switch (column.kind()) {
          case DATE -> "date";
          case TIME, TIMETZ -> mysql ? "time" : "time(DIGITS)";
          case TIMESTAMP, TIMESTAMPTZ -> mysql ? "datetime(DIGITS)" : "timestamp(DIGITS)";
          case INTERVAL -> mysql ? "time" : "interval";
          case BITS -> "bit(LENGTH)";
          case BYTES -> all(value, Encodings.HEX.asMatchPredicate()) ? "hex" : "bytea";
          default -> all(value, NumberCells::isNumber) ? "decimal" : "decimal(PRECISION,SCALE)";
        };
    String otherwise =
        switch (type) {
          case "hex" -> "  # bytea, unless the connector has binary.handling.mode=hex";
          case "decimal" ->
              "  # decimal(PRECISION,SCALE), unless the connector has decimal.handling.mode=string";
          default -> "";
        };
    return "      %s: \"%s%s\"%s"
        .formatted(yaml(name), type, column.isArray() ? "[]" : "", otherwise);
  }

  private static boolean all(@Nullable Object value, Predicate<String> test) {
    return !Encodings.anyItem(value, item -> !test.test(item.toString()));
  }

  private static String yaml(String name) {
    return name.matches("[A-Za-z_]\\w*") ? name : Json.of(name).text();
  }
}
