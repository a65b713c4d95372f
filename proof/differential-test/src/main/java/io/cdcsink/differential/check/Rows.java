package io.cdcsink.differential.check;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.differential.database.Session;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import java.util.List;
import java.util.function.Function;

/** A row is an object of {@link Cells}, by column. */
final class Rows {
  private Rows() {}

  static List<JsonNode> select(
      Session session, Table table, String quotedName, Function<Column, String> asText) {
    List<Column> columns = table.columns();
    return session
        .query(
            "SELECT " + columns.stream().map(asText).collect(joining(", ")) + " FROM " + quotedName)
        .stream()
        .<JsonNode>map(
            texts -> {
              ObjectNode row = Json.object();
              for (int i = 0; i < columns.size(); i++) {
                row.set(columns.get(i).name(), Cells.ofSql(columns.get(i).type(), texts.get(i)));
              }
              return row;
            })
        .toList();
  }

  /** A field that is no column stays as it is, and a missing one is null. */
  static JsonNode ofDocument(Table table, JsonNode document) {
    ObjectNode row = document.deepCopy();
    table
        .columns()
        .forEach(
            column ->
                row.set(column.name(), Cells.ofJson(column.type(), document.path(column.name()))));
    return row;
  }

  /** A source's row, as {@link #ofDocument} must give it. */
  static JsonNode inDocument(Table table, JsonNode row) {
    ObjectNode shown = Json.object();
    table
        .columns()
        .forEach(
            column ->
                shown.set(column.name(), Cells.inDocument(column.type(), row.path(column.name()))));
    return shown;
  }
}
