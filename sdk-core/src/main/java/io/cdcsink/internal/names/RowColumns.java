package io.cdcsink.internal.names;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.shared.JoinedRow;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of a table that one change shows. */
final class RowColumns {
  // The producers of these versions send every column of a relational table in each row.
  private static final Set<String> RELATIONAL = Set.of("pg", "binlog", "mssql", "scn", "maxwell");

  private RowColumns() {}

  /**
   * The row's column names, and the columns that a partial change is known to lack. No value is
   * decoded.
   */
  static Set<String> of(Change change) {
    Set<String> names =
        change.row() instanceof JsonRow row
            ? row.json().names().distinct()
            : change.row().columns();
    if (change.missingColumns().isEmpty()) {
      return names;
    }
    Set<String> all = new LinkedHashSet<>(names);
    all.addAll(change.missingColumns());
    return all;
  }

  /** Whether a row inside a document has the column, named as "email" or "customer.email". */
  static boolean isInJoinedRow(Change change, String name) {
    String column = name.substring(name.lastIndexOf('.') + 1);
    return !(change.row() instanceof JsonRow)
        && change.row().toMap().values().stream().anyMatch(value -> holds(value, column));
  }

  private static boolean holds(@Nullable Object field, String column) {
    if (field instanceof List<?> rows) {
      return rows.stream().anyMatch(row -> holds(row, column));
    }
    return field instanceof JoinedRow row
        && (row.containsKey(column)
            || row.values().stream().anyMatch(value -> holds(value, column)));
  }

  /** Whether {@link #of} is all that the row has, which it is not for a delete. */
  static boolean isWholeRow(Change change) {
    return change.after() != null && (!change.isPartial() || !change.missingColumns().isEmpty());
  }

  /** Whether a schema says that {@link #of} is all that the table has. */
  static boolean hasSchema(Change change) {
    Row row = change.row();
    return isWholeRow(change)
        && ((row instanceof JsonRow json && json.connectSchema() != null)
            || row.schema().types().keySet().containsAll(of(change)));
  }

  /** Whether {@link #of} is all that the table has, by a schema or by the kind of producer. */
  static boolean isWholeTable(Change change) {
    return isWholeRow(change)
        && (RELATIONAL.contains(change.version().scheme()) || hasSchema(change));
  }
}
