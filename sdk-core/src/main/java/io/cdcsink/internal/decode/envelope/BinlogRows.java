package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Maxwell and Canal both send one row, and for an update the old values of what changed. */
final class BinlogRows {
  private BinlogRows() {}

  /**
   * Completes a change; two changes if it is an update of the key.
   *
   * @param key the key's columns; none if they are unknown
   */
  static List<Change> complete(
      Change.Builder change,
      Operation operation,
      JsonRow data,
      @Nullable JsonSlice old,
      List<String> key) {
    Key newKey = keyOf(data, key);
    if (operation != Operation.UPDATE || old == null) {
      return List.of(
          change
              .key(newKey)
              .before(operation == Operation.DELETE ? data : null)
              .after(data)
              .build());
    }
    Map<String, JsonSlice> columns = data.json().byName();
    columns.putAll(old.byName());
    var before = new JsonRow(JsonSlice.object(columns), data.schema());
    JsonRow after = data;
    if (columns.size() > data.json().size()) {
      // A column that changed and is left out has become null: Maxwell's output_nulls=false.
      columns.replaceAll(
          (name, value) -> requireNonNullElse(data.json().get(name), JsonSlice.NULL));
      after = new JsonRow(JsonSlice.object(columns), data.schema());
    }
    Change update = change.key(newKey).before(before).after(after).build();
    Key oldKey = keyOf(before, key);
    return oldKey.equals(newKey)
        ? List.of(update)
        : List.of(
            update.toBuilder().operation(Operation.DELETE).key(oldKey).build(),
            // Above the delete, since under a key that the user declares the two may be one row.
            update.toBuilder()
                .operation(Operation.INSERT)
                .version(update.version().followedBy(1))
                .completeness(update.isPartial() ? Completeness.PARTIAL : Completeness.WHOLE)
                .before(null)
                .build());
  }

  private static Key keyOf(JsonRow row, List<String> columns) {
    Row key = row.keeping((name, value) -> columns.contains(name)).select(columns);
    if (key.columns().size() < columns.size()) {
      throw new BadChangeException("the row lacks some of its key's columns");
    }
    return Key.of(key);
  }
}
