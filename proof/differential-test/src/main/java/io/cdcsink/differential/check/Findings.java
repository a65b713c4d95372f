package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How much was compared, and the first difference in each column of each copy. */
public final class Findings {
  private static final int QUOTED_CHARACTERS = 160;

  private final Map<String, String> differences = new LinkedHashMap<>();
  private long cells;
  private long searches;

  public List<String> differences() {
    return differences.entrySet().stream()
        .map(entry -> entry.getKey() + ": " + entry.getValue())
        .toList();
  }

  public long cells() {
    return cells;
  }

  public long searches() {
    return searches;
  }

  /** Rows are paired by their key columns, so how a sink makes its ids does not matter. */
  void compare(String copy, Table table, List<JsonNode> source, List<JsonNode> copied) {
    String place = copy + " " + table.name();
    Map<String, JsonNode> unmatched = new LinkedHashMap<>();
    source.forEach(row -> unmatched.put(key(table, row), row));
    for (JsonNode row : copied) {
      String key = key(table, row);
      JsonNode original = unmatched.remove(key);
      if (original == null) {
        differences.putIfAbsent(
            place + " has an extra row", key + ", revision " + row.path("revision"));
      } else if (!original.path("revision").equals(row.path("revision"))) {
        differences.putIfAbsent(
            place + " has an older row",
            "%s, revision %s and not %s"
                .formatted(key, row.path("revision"), original.path("revision")));
      } else {
        compareCells(place, table, original, row);
      }
    }
    unmatched.forEach(
        (key, row) ->
            differences.putIfAbsent(
                place + " lacks a row", key + ", revision " + row.path("revision")));
  }

  private void compareCells(String place, Table table, JsonNode original, JsonNode row) {
    List<String> strangers = new ArrayList<>();
    row.fieldNames().forEachRemaining(strangers::add);
    for (Column column : table.columns()) {
      cells++;
      strangers.remove(column.name());
      JsonNode expected = original.path(column.name());
      JsonNode found = row.path(column.name());
      if (!expected.equals(found)) {
        differences.putIfAbsent(
            place + describe(column),
            "in row %s the source has %s and the copy %s"
                .formatted(key(table, row), quote(expected), quote(found)));
      }
    }
    if (!strangers.isEmpty()) {
      differences.putIfAbsent(
          place + " has other columns", strangers + " in row " + key(table, row));
    }
  }

  void searched(
      Table table, Column column, String request, boolean right, Object expected, Object found) {
    searches++;
    if (!right) {
      differences.putIfAbsent(
          "search of " + table.name() + describe(column),
          "for %s the source gives %s and the index %s"
              .formatted(quote(request), expected, quote(found)));
    }
  }

  private static String describe(Column column) {
    return "." + column.name() + " (" + column.type().sql() + ")";
  }

  private static String key(Table table, JsonNode row) {
    return table.key().stream().map(column -> row.path(column.name())).toList().toString();
  }

  private static String quote(Object value) {
    String text = value.toString();
    return text.length() <= QUOTED_CHARACTERS
        ? text
        : text.substring(0, QUOTED_CHARACTERS) + "… (" + text.length() + " characters)";
  }
}
