package io.cdcsink.simulation.documents;

import io.cdcsink.change.Row;
import io.cdcsink.documents.internal.definition.Shape;
import io.cdcsink.simulation.Chance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A random document or join, and the plain nested loops that say what it must hold. */
record Tree(
    String name,
    String table,
    boolean many,
    List<String> parentColumns,
    List<String> ownColumns,
    List<String> columns,
    List<Tree> fields) {
  private static final List<String> JOIN_COLUMNS = List.of("id", "a", "b");
  private static final List<String> ALL = List.of("id", "row", "a", "b");

  static Tree random(String name, String table, int depth, Chance chance) {
    boolean many = chance.percent(50);
    List<String> parent = new ArrayList<>(List.of(chance.oneOf(JOIN_COLUMNS)));
    List<String> own = new ArrayList<>(List.of(many ? chance.oneOf(JOIN_COLUMNS) : "id"));
    if (chance.percent(10)) {
      parent.add(chance.oneOf(JOIN_COLUMNS));
      own.add(chance.oneOf(JOIN_COLUMNS));
    }
    List<Tree> fields = new ArrayList<>();
    for (int i = depth == 3 ? 0 : chance.between(depth == 0 ? 1 : 0, depth < 2 ? 2 : 1);
        i > 0;
        i--) {
      fields.add(
          random("f" + i, Tables.name(chance.between(0, Tables.COUNT - 1)), depth + 1, chance));
    }
    return new Tree(
        name,
        table,
        many,
        parent,
        own,
        chance.oneOf(List.of(ALL, ALL, List.of("row"), List.of("id"))),
        fields);
  }

  /** Every name is optional, since checking names samples the log on a real thread. */
  Shape shape() {
    Shape shape = Shape.of(table + "?", many).named(name);
    for (int i = 0; i < ownColumns.size(); i++) {
      shape = shape.on(parentColumns.get(i) + "?", ownColumns.get(i) + "?", "");
    }
    if (!columns.equals(ALL)) {
      shape = shape.withColumns(columns.stream().map(column -> column + "?").toList(), "");
    }
    for (Tree field : fields) {
      shape = shape.with(field.shape());
    }
    return shape;
  }

  Map<String, Object> join(Row row, Tables tables) {
    Map<String, Object> joined = new HashMap<>(row.select(columns).toMap());
    for (Tree field : fields) {
      List<?> matches =
          tables.rows(field.table).stream()
              .filter(child -> field.matches(row, child))
              .map(child -> field.join(child, tables))
              .toList();
      joined.put(field.name, field.many ? matches : matches.isEmpty() ? null : matches.get(0));
    }
    return joined;
  }

  private boolean matches(Row parent, Row child) {
    return IntStream.range(0, ownColumns.size())
        .allMatch(
            i ->
                parent.get(parentColumns.get(i)) instanceof Number one
                    && child.get(ownColumns.get(i)) instanceof Number other
                    && one.doubleValue() == other.doubleValue());
  }
}
