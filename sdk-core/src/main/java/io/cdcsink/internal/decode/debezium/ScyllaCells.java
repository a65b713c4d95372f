package io.cdcsink.internal.decode.debezium;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Map;

/**
 * The rows of ScyllaDB's connector. In its legacy format a cell {@code {"value": x}} sets a column
 * and null leaves it alone; its advanced format has whole rows of plain values.
 */
final class ScyllaCells {
  private ScyllaCells() {}

  static Change.Builder addRows(Change.Builder change, Event event, TopicState state) {
    JsonRow before = event.message().row("before");
    JsonRow after = event.message().row("after");
    if (after == null && event.operation().isUpsert()) {
      throw new BadChangeException(
          "the change has no row after it. Set the connector's cdc.include.after to full");
    }
    Row key = event.message().key(event.operation()).columns();
    JsonRow row = after != null ? after : before;
    List<JsonSlice> values =
        row == null
            ? List.of()
            : row.keeping((name, value) -> !value.isNull() && !key.has(name)).json().values();
    // A row of nothing but its key looks the same in both formats, so it follows the rows before
    // it.
    if (values.stream().anyMatch(value -> !isCell(value) && !key.columns().isEmpty())) {
      state.forget(TopicState.Trait.SCYLLA_CELLS);
    } else if (values.stream().anyMatch(ScyllaCells::isCell)) {
      state.learn(TopicState.Trait.SCYLLA_CELLS);
    }
    if (!state.has(TopicState.Trait.SCYLLA_CELLS)) {
      return change.before(before).after(after);
    }
    boolean partial =
        event.operation() != Operation.SNAPSHOT
            && after != null
            && after.json().values().stream().anyMatch(JsonSlice::isNull);
    return change
        .before(before == null ? null : unwrap(before.keeping((name, value) -> !value.isNull())))
        .after(
            after == null
                ? null
                : unwrap(partial ? after.keeping((name, value) -> !value.isNull()) : after))
        .completeness(
            !partial
                ? Completeness.WHOLE
                : event.operation() == Operation.INSERT
                    ? Completeness.PARTIAL_OR_NEW
                    : Completeness.PARTIAL);
  }

  private static Row unwrap(JsonRow row) {
    Map<String, JsonSlice> columns = row.json().byName();
    columns.replaceAll((name, value) -> isCell(value) ? value.value(0) : value);
    return new JsonRow(JsonSlice.object(columns), row.schema());
  }

  private static boolean isCell(JsonSlice value) {
    return value.has("value") && value.size() == 1;
  }
}
