package io.cdcsink.format;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.List;

/** Like Debezium's envelope, with the table's log position in a top-level {@code version}. */
final class VersionedEnvelope implements Envelope {
  private static final JsonSlice NO_SOURCE = JsonSlice.parse("{}");

  @Override
  public String name() {
    return "versioned";
  }

  @Override
  public boolean recognises(JsonSlice payload) {
    return payload.has("op") && payload.get("version") != null;
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    Operation operation = Fields.operation(payload, "op");
    var version = Version.of("v", Fields.requiredNumber(payload, "version"));
    JsonSlice source = requireNonNullElse(payload.get("source"), NO_SOURCE);
    String name = Fields.required(payload.get("table") == null ? source : payload, "table").text();
    Table table = state.intern(DebeziumEnvelope.tableNamed(name, source));
    Instant sourceTime = Fields.epochTime(source);
    Change.Builder change =
        message
            .change(table, operation, version, "before", "after")
            .sourceTime(sourceTime != null ? sourceTime : Fields.epochTime(payload))
            .transactionId(payload.text("tx_id"));
    return List.of(
        Placeholders.addRows(change, operation, message, DebeziumEnvelope.UNTYPED).build());
  }
}
