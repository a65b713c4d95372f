package io.cdcsink.database.internal.outline;

import io.cdcsink.database.internal.outline.Outline.ColumnOutline;
import io.cdcsink.database.internal.outline.Outline.Reference;
import io.cdcsink.database.internal.outline.Outline.TableOutline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts tables together from three queries, whose first column is the table's full name. */
final class OutlineRows {
  private OutlineRows() {}

  /**
   * A flag is "1" or "0".
   *
   * @param tables then the schema, the name, the obstacle, and whether it is read by default
   * @param columns then the name, and whether it is text, in the key, and logged
   * @param references then the constraint, the parent, the column, and the parent's column
   */
  static List<TableOutline> tables(
      List<List<String>> tables, List<List<String>> columns, List<List<String>> references) {
    Map<String, List<ColumnOutline>> columnsOf = new HashMap<>();
    for (List<String> row : columns) {
      columnsOf
          .computeIfAbsent(row.get(0), table -> new ArrayList<>())
          .add(new ColumnOutline(row.get(1), isOn(row, 2), isOn(row, 3), isOn(row, 4)));
    }
    Map<String, Map<String, Reference>> referencesOf = new HashMap<>();
    for (List<String> row : references) {
      referencesOf
          .computeIfAbsent(row.get(0), table -> new LinkedHashMap<>())
          .computeIfAbsent(row.get(1), name -> new Reference(row.get(2), new LinkedHashMap<>()))
          .columns()
          .put(row.get(3), row.get(4));
    }
    return tables.stream()
        .map(
            row ->
                new TableOutline(
                    row.get(1),
                    row.get(2),
                    row.get(3),
                    isOn(row, 4),
                    columnsOf.getOrDefault(row.get(0), List.of()),
                    List.copyOf(referencesOf.getOrDefault(row.get(0), Map.of()).values())))
        .sorted(Comparator.comparing(TableOutline::fullName))
        .toList();
  }

  private static boolean isOn(List<String> row, int column) {
    return row.get(column).equals("1");
  }
}
