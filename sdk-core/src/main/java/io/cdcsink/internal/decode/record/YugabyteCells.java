package io.cdcsink.internal.decode.record;

import io.cdcsink.internal.json.JsonSlice;
import java.util.Map;

/**
 * YugabyteDB's connectors wrap each value, in keys too, as {@code {"value": x, "set": true}}. In an
 * update, a column that is null or not set keeps its value.
 */
public final class YugabyteCells {
  private YugabyteCells() {}

  /** Whether the row has a cell, and nothing else but nulls. */
  public static boolean areIn(JsonSlice row) {
    boolean any = false;
    for (int i = 0; i < row.size(); i++) {
      if (row.kindOf(i) != 'n') {
        if (row.kindOf(i) != '{' || !isCell(row.value(i))) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }

  private static boolean isCell(JsonSlice value) {
    return value.size() == 2 && value.has("value") && value.has("set");
  }

  /** The plain values, without the columns that are not set unless the row is {@code whole}. */
  public static JsonSlice unwrap(JsonSlice row, boolean whole) {
    Map<String, JsonSlice> columns = row.byName();
    if (!whole) {
      columns.values().removeIf(cell -> !Fields.isTrue(cell, "set"));
    }
    columns.replaceAll((name, cell) -> cell.byName().getOrDefault("value", JsonSlice.NULL));
    return JsonSlice.object(columns);
  }
}
