package io.cdcsink.internal.decode.envelope;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.DottedNames;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.List;

/**
 * The envelope that trigger tables and home-made publishers write: an operation, a table, rows and
 * a time.
 */
public final class PlainEnvelope implements Envelope {
  @Override
  public String name() {
    return "plain";
  }

  @Override
  public boolean recognises(Message message) {
    JsonSlice payload = message.payload();
    return payload.has("operation")
        && payload.has("table")
        && (payload.has("after") || payload.has("before") || payload.has("timestamp"));
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    Operation operation = Fields.operation(payload, "operation");
    Instant time = message.orderingTime(payload, "timestamp");
    return List.of(
        message
            .change(
                state.intern(table(payload)),
                operation,
                message.timeThenArrival(time, 0),
                "before",
                "after")
            .key(message.key(operation))
            .logPosition(ChangeIds.of(time, payload.get("before"), payload.get("after")))
            .sourceTime(time)
            .transactionId(payload.text("transaction_id"))
            .before(message.row("before"))
            .after(message.row("after"))
            .build());
  }

  private static Table table(JsonSlice payload) {
    String name = Fields.required(payload, "table").text().strip();
    String database = Fields.textOrEmpty(payload, "database");
    String schema = Fields.textOrEmpty(payload, "schema");
    return database.isEmpty() && schema.isEmpty()
        ? DottedNames.dotted(name)
        : new Table("", database, schema, name);
  }
}
