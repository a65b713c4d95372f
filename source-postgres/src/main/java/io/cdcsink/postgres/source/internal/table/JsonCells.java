package io.cdcsink.postgres.source.internal.table;

import static java.util.stream.Collectors.joining;

import io.cdcsink.postgres.source.internal.table.SourceTable.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL for JSON columns. Nested in a row, a JSON string would pass for JSON text, and a JSON null
 * for SQL's. Such a cell is sent as its text, and the envelope names its column.
 */
final class JsonCells {
  private static final String MISTAKABLE = "%s_typeof(%s) IN ('string', 'null')";

  private JsonCells() {}

  /** The cell, which is {@code usual} unless that could be mistaken. */
  static String unmistakable(Column column, String usual) {
    String isMistakable = isMistakable(column);
    return isMistakable == null
        ? usual
        : "CASE WHEN %s THEN to_json(%s::%s) ELSE to_json(%s) END"
            .formatted(
                isMistakable,
                column.sql(),
                column.base().endsWith("[]") ? "text[]" : "text",
                usual);
  }

  /** An array of the names of the row's cells that are sent as text. */
  static String sentAsText(List<Column> columns) {
    return columns.stream()
        .filter(column -> isMistakable(column) != null)
        .map(c -> "CASE WHEN %s THEN %s END".formatted(isMistakable(c), Layout.literal(c.name())))
        .collect(joining(", ", "array_remove(ARRAY[", "]::text[], NULL)"));
  }

  private static @Nullable String isMistakable(Column column) {
    return switch (column.base()) {
      case "json", "jsonb" -> MISTAKABLE.formatted(column.base(), column.sql());
      case "json[]", "jsonb[]" ->
          "array_ndims(%1$s) = 1 AND EXISTS (SELECT FROM unnest(%1$s) item WHERE %2$s)"
              .formatted(
                  column.sql(), MISTAKABLE.formatted(column.base().replace("[]", ""), "item"));
      default -> null;
    };
  }
}
