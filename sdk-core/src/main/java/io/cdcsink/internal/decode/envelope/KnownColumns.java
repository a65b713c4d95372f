package io.cdcsink.internal.decode.envelope;

import io.cdcsink.change.Table;
import io.cdcsink.internal.json.JsonSlice;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Each table's columns as its last new row had them, which shows an update that leaves some out.
 */
final class KnownColumns {
  private static final int MAX_TABLES = 1000;

  private final Map<Table, Set<String>> columns = new HashMap<>();

  void sawNewRow(Table table, JsonSlice row) {
    Set<String> known = columns.get(table);
    if (known == null || known.size() != row.size() || areMissingFrom(table, row)) {
      if (columns.size() == MAX_TABLES) {
        forget();
      }
      columns.put(table, Set.copyOf(row.byName().keySet()));
    }
  }

  /** After DDL, which may have dropped one. */
  void forget() {
    columns.clear();
  }

  boolean has(Table table) {
    return columns.containsKey(table);
  }

  boolean areMissingFrom(Table table, JsonSlice row) {
    return !columns.getOrDefault(table, Set.of()).stream().allMatch(row::has);
  }
}
