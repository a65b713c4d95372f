package io.cdcsink.internal.debezium;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.Fields;
import io.cdcsink.internal.decode.Message;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Debezium's {@code before}, {@code after}, {@code source} and {@code op}. */
public final class DebeziumEnvelope implements Envelope {

  /** Heartbeat, transaction, schema-change and message records, on any topic. */
  public static boolean isBookkeeping(JsonSlice payload) {
    JsonSlice op = payload.get("op");
    if (op != null) {
      return payload.has("message")
          && op.text().equalsIgnoreCase("m")
          && Fields.isObject(payload, "source");
    }
    String status = payload.has("event_count") ? payload.text("status") : null;
    return (payload.has("ts_ms")
            && payload.size() <= 3
            && Fields.names(payload).stream().allMatch(n -> n.startsWith("ts_")))
        || "BEGIN".equals(status)
        || "END".equals(status)
        || (payload.has("ddl") && Fields.isObject(payload, "source"));
  }

  /** A row can have a column named op, but hardly these beside it. */
  static boolean hasShape(JsonSlice payload) {
    return payload.has("op")
        && (payload.has("after")
            || payload.has("before")
            || payload.has("table")
            || Fields.isObject(payload, "source"));
  }

  @Override
  public String name() {
    return "debezium";
  }

  @Override
  public boolean recognises(Message message) {
    return hasShape(message.payload()) && message.payload().get("version") == null;
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    if ("m".equalsIgnoreCase(payload.text("op"))) {
      return List.of();
    }
    Operation operation = Fields.operation(payload, "op");
    JsonSlice source = requireNonNullElse(payload.get("source"), JsonSlice.EMPTY);
    Connector connector = Connector.of(source);
    var event =
        new Event(
            message, operation, source, payload.get("transaction"), Fields.epochTime(payload));
    LogPosition position = LogPosition.of(connector, event, state);
    Change.Builder change =
        message
            .change(
                state.intern(table(payload, source)),
                operation,
                position.version(),
                "before",
                "after")
            .key(message.key(operation))
            .logPosition(position.id())
            .sourceTime(Fields.epochTime(source))
            .transactionId(event.transactionId());
    Change.Builder withRows =
        switch (connector) {
          case MONGODB -> MongoChanges.complete(change, event, state);
          case SCYLLA -> ScyllaCells.addRows(change, event, state);
          default ->
              Placeholders.addRows(
                  change, operation, message.connectRow("before"), message.connectRow("after"));
        };
    return List.of(withRows.build());
  }

  private static Table table(JsonSlice payload, JsonSlice source) {
    String name = tableName(source);
    name = name == null ? payload.text("table") : name;
    if (name == null) {
      throw new BadChangeException("the record has no source.table");
    }
    return tableNamed(name, source);
  }

  static @Nullable String tableName(JsonSlice source) {
    String name = source.text("table");
    name = name == null ? source.text("collection") : name;
    return name == null ? source.text("table_name") : name;
  }

  static Table tableNamed(String name, JsonSlice source) {
    return new Table(
        Fields.textOrEmpty(source, "name"),
        Fields.textOrEmpty(source, "db"),
        Fields.textOrEmpty(source, "schema"),
        name);
  }
}
