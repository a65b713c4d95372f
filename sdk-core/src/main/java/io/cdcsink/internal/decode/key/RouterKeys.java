package io.cdcsink.internal.decode.key;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.NumberKey;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's ByLogicalTableRouter sends several tables to one topic, and ends each key with a field
 * that names the physical table. The envelope names that table too, and no row has the field.
 */
final class RouterKeys {
  private static final String DEFAULT_FIELD = "__dbz__physicalTableIdentifier";

  private RouterKeys() {}

  /** The change under the key that its own table has. */
  static Change withoutTableField(Change change) {
    Row key = change.key().columns();
    if (key instanceof NumberKey || key.columns().size() < 2) {
      return change;
    }
    String last = "";
    for (String column : key.columns()) {
      last = column;
    }
    return last.equals(DEFAULT_FIELD) || isRenamedField(change, last, key.get(last))
        ? change.toBuilder().key(Key.of(key.without(last))).build()
        : change;
  }

  /** The router's settings can give the field any name, and cut its value down to a shard's. */
  private static boolean isRenamedField(Change change, String field, @Nullable Object value) {
    if (!(value instanceof String text) || text.isEmpty()) {
      return false;
    }
    Table table = change.table();
    boolean isTopicName = text.endsWith("." + table.name());
    Row row = change.after() != null ? change.after() : change.before();
    if (row == null) {
      return isTopicName;
    }
    // A row that has no column of its key says nothing about this one.
    return !has(row, field)
        && (isTopicName
            || (has(row, change.key().columns().columns().iterator().next())
                && table.toString().contains(text)));
  }

  /** Without decoding the row. */
  private static boolean has(Row row, String column) {
    return row instanceof JsonRow json ? json.json().has(column) : row.has(column);
  }
}
