package io.cdcsink;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.ColumnSetting;
import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.names.UsesNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The keys, types and epochs that a builder has been told, which the stream does not carry. */
final class TableFacts {
  private final Map<String, List<String>> keys = new HashMap<>();
  private final Map<String, Schema> types = new HashMap<>();
  private final NavigableSet<Instant> epochs = new TreeSet<>();
  private final List<UsesNames.Use> names = new ArrayList<>();

  void key(String table, List<String> columns) {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("The key of " + table + " needs at least one column");
    }
    keys.put(Spelling.bare(table), columns);
    names.add(new UsesNames.Use(List.of(table), new ColumnNames(ColumnSetting.KEY, columns)));
  }

  void types(String table, Map<String, String> typesByColumn) {
    Map<String, ColumnType> parsed = new HashMap<>();
    typesByColumn.forEach(
        (name, type) ->
            Spelling.columns(name).forEach(column -> parsed.put(column, ColumnType.parse(type))));
    types.merge(Spelling.bare(table), Schema.of(parsed), Schema::under);
    names.add(
        new UsesNames.Use(
            List.of(table), new ColumnNames(ColumnSetting.TYPES, typesByColumn.keySet())));
  }

  void epoch(Instant sourceTime) {
    if (sourceTime.toEpochMilli() <= 0) {
      throw new IllegalArgumentException("An epoch must begin after 1970");
    }
    epochs.add(sourceTime);
  }

  /** The tables and columns that the facts name, to be checked against the stream. */
  List<UsesNames.Use> names() {
    return names;
  }

  Plan.Declared declared() {
    return new Plan.Declared(Map.copyOf(keys), Map.copyOf(types), List.copyOf(epochs));
  }
}
