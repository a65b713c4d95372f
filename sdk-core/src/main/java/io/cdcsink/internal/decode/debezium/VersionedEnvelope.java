package io.cdcsink.internal.decode.debezium;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.Ties;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Like Debezium's envelope, with the table's log position in a top-level {@code version}. */
public final class VersionedEnvelope implements Envelope {
  @Override
  public String name() {
    return "versioned";
  }

  @Override
  public boolean recognises(Message message) {
    JsonSlice payload = message.payload();
    return payload.get("version") != null && DebeziumEnvelope.hasShape(payload);
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    Operation operation = Fields.operation(payload, "op");
    Version version =
        message.version(() -> Version.of("v", Fields.requiredNumber(payload, "version")));
    JsonSlice source = requireNonNullElse(payload.get("source"), JsonSlice.EMPTY);
    String name = Fields.required(payload.get("table") == null ? source : payload, "table").text();
    Table table = state.intern(DebeziumEnvelope.tableNamed(name.strip(), source));
    Instant sourceTime = Fields.epochTime(source);
    Ties.Place place =
        message.hasOwnVersion()
            ? state.ties().place(version, 0, message.hashes(table, operation))
            : Ties.Place.FIRST;
    Change.Builder change =
        message
            .change(table, operation, place.after(version), "before", "after")
            .logPosition(place.id(version))
            .key(message.key(operation))
            .sourceTime(sourceTime != null ? sourceTime : Fields.epochTime(payload))
            .transactionId(payload.text("tx_id"));
    return List.of(
        Placeholders.addRows(change, operation, message.connectRow("before"), newRow(message))
            .build());
  }

  /** {@code json_text} names the cells that hold JSON as text, as a polled table's can. */
  private static @Nullable JsonRow newRow(Message message) {
    JsonRow row = message.connectRow("after");
    JsonSlice named = message.payload().get("json_text");
    if (row == null || named == null || named.size() == 0) {
      return row;
    }
    Map<String, ColumnType> types = new HashMap<>();
    for (JsonSlice name : named.values()) {
      boolean isArray = row.json().kindOf(name.text()) == '[';
      types.put(name.text(), ColumnType.parse(isArray ? "json[]" : "json"));
    }
    return new JsonRow(row.json(), Schema.of(types).under(row.schema()));
  }
}
