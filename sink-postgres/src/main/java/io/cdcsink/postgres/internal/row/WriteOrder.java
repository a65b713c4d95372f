package io.cdcsink.postgres.internal.row;

import static java.util.Objects.requireNonNull;

import io.cdcsink.postgres.internal.catalog.TargetTable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The order that constraints like best: deletes, which free unique values, from children to
 * parents; then the rest, from parents to children.
 */
final class WriteOrder {
  private WriteOrder() {}

  static List<RowStatement> sorted(List<RowStatement> groups) {
    Map<String, TargetTable> tables = new TreeMap<>();
    groups.forEach(group -> tables.put(group.table().name(), group.table()));
    Map<String, Integer> ranks = new HashMap<>();
    List.copyOf(tables.keySet()).forEach(name -> rank(name, tables, ranks));
    return groups.stream()
        .sorted(
            Comparator.comparingInt(
                group ->
                    requireNonNull(ranks.get(group.table().name())) * (group.deletes() ? -1 : 1)))
        .toList();
  }

  /** Numbers a table from 1, after its parents. */
  private static void rank(
      String name, Map<String, TargetTable> unranked, Map<String, Integer> ranks) {
    TargetTable table = unranked.remove(name);
    if (table != null) {
      table.parents().forEach(parent -> rank(parent, unranked, ranks));
      ranks.put(name, ranks.size() + 1);
    }
  }
}
