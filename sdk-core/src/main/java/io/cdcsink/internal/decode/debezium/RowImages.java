package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.YugabyteCells;
import io.cdcsink.internal.json.JsonSlice;
import org.jspecify.annotations.Nullable;

/** The rows of a relational database's change, of which an update may have only some columns. */
final class RowImages {
  private RowImages() {}

  static Change.Builder addRows(Change.Builder change, Event event, Connector connector, Key key) {
    JsonRow before = event.message().connectRow("before");
    JsonRow after = event.message().connectRow("after");
    boolean update = event.operation() == Operation.UPDATE;
    boolean partial = false;
    if (connector != Connector.MYSQL && hasCells(event)) {
      JsonRow set = unwrap(after, !update);
      partial = set != null && after != null && set.json().size() < after.json().size();
      before = unwrap(before, false);
      after = set;
    } else if (connector == Connector.MYSQL && update && before != null && after != null) {
      requireKey(after.json(), key, event);
      partial = lacksColumnOf(before.json(), after.json());
    }
    Placeholders.addRows(change, event.operation(), before, after);
    // Placeholders are then not the only columns that it lacks.
    return partial
        ? change.after(change.build().after()).completeness(Completeness.PARTIAL)
        : change;
  }

  static boolean hasCells(Event event) {
    JsonSlice row =
        event.message().payload().get(event.operation().isUpsert() ? "after" : "before");
    return row != null && row.isObject() && YugabyteCells.areIn(row);
  }

  private static @Nullable JsonRow unwrap(@Nullable JsonRow row, boolean whole) {
    return row == null ? null : new JsonRow(YugabyteCells.unwrap(row.json(), whole), row.schema());
  }

  /** A minimal image leaves out even the key, and its nulls cannot be told from real ones. */
  private static void requireKey(JsonSlice after, Key key, Event event) {
    for (String column : key.columns().columns()) {
      if (after.get(column) == null && after.has(column)) {
        throw new SetupException(
            ("An update of %s has null in its key column %s, so MySQL logs only the columns that"
                    + " changed and the others would be erased. Set binlog_row_image=FULL, snapshot"
                    + " the table again, and reset the checkpoint to that snapshot.")
                .formatted(DebeziumEnvelope.tableName(event.source()), column));
      }
    }
  }

  private static boolean lacksColumnOf(JsonSlice before, JsonSlice after) {
    for (int i = 0; i < before.size(); i++) {
      if (!after.has(before.name(i))) {
        return true;
      }
    }
    return false;
  }
}
