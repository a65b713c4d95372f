package io.cdcsink.operations.internal.verify;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns that each table's changes have carried, and since when. Only the newest change of a
 * key is compared, and that alone does not show which columns have left the row.
 */
final class LogColumns {
  /** More than a table can have, for documents whose fields are named by their data. */
  private static final int MAX_COLUMNS = 5_000;

  private final Map<Table, Map<String, String>> firstVersions = new HashMap<>();

  /** Gives the change as it is to be spooled: an upsert without its old row. */
  Change note(Change change) {
    Row after = change.after();
    if (after == null || change.isSoftDelete()) {
      return change;
    }
    Map<String, String> known =
        firstVersions.computeIfAbsent(change.table(), table -> new HashMap<>());
    String version = change.version().encode();
    for (String column : after.columns()) {
      if (known.size() < MAX_COLUMNS || known.containsKey(column)) {
        known.merge(column, version, (one, other) -> one.compareTo(other) <= 0 ? one : other);
      }
    }
    return change.toBuilder().before(null).build().mapRows(LogColumns::withBytesTyped);
  }

  /** Bytes that a mapping made have no type, and would come back from the spool as text. */
  private static Row withBytesTyped(Row row) {
    Map<String, ColumnType> types = new HashMap<>();
    row.toMap()
        .forEach(
            (column, value) -> {
              if (value instanceof byte[] && !row.schema().types().containsKey(column)) {
                types.put(column, ColumnType.of(ColumnType.Kind.BYTES));
              }
            });
    return types.isEmpty() ? row : row.withTypes(Schema.of(types));
  }

  /** A whole row that lacks columns of earlier changes gets an old row that has them. */
  Change withDroppedColumns(Change change) {
    Row after = change.after();
    if (after == null || change.isPartial()) {
      return change;
    }
    String version = change.version().encode();
    Map<String, @Nullable Object> dropped = new HashMap<>();
    firstVersions
        .getOrDefault(change.table(), Map.of())
        .forEach(
            (column, first) -> {
              if (!after.has(column) && first.compareTo(version) <= 0) {
                dropped.put(column, null);
              }
            });
    return dropped.isEmpty()
        ? change
        : change.toBuilder().before(after.mergedOver(Row.of(dropped))).build();
  }
}
