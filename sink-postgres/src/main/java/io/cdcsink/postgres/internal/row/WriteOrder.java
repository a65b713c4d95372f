package io.cdcsink.postgres.internal.row;

import static java.util.Objects.requireNonNull;

import io.cdcsink.internal.shared.ParentsFirst;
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
    ParentsFirst.sort(tables, TargetTable::parents)
        .forEach(table -> ranks.put(table.name(), ranks.size() + 1));
    return groups.stream()
        .sorted(
            Comparator.comparingInt(
                group ->
                    requireNonNull(ranks.get(group.table().name())) * (group.deletes() ? -1 : 1)))
        .toList();
  }
}
