package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;

/** Debezium's {@code before}, {@code after}, {@code source} and {@code op}. */
final class DebeziumEnvelope implements Envelope {
  static final Schema UNTYPED = Schema.none().withBase64Decimals();

  /** Heartbeat, transaction, schema-change and message records, on any topic. */
  static boolean isBookkeeping(JsonSlice payload) {
    JsonSlice op = payload.get("op");
    if (op != null) {
      return payload.has("message") && op.text().equalsIgnoreCase("m");
    }
    String status = payload.text("status");
    return (payload.has("ts_ms")
            && Fields.names(payload).stream().allMatch(n -> n.startsWith("ts_")))
        || (payload.has("event_count") && ("BEGIN".equals(status) || "END".equals(status)))
        || (payload.has("ddl") && payload.has("source"));
  }

  @Override
  public String name() {
    return "debezium";
  }

  @Override
  public boolean recognises(JsonSlice payload) {
    return payload.has("op") || payload.has("source");
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    if ("m".equalsIgnoreCase(payload.text("op"))) {
      return List.of();
    }
    Operation operation = Fields.operation(payload, "op");
    JsonSlice source = payload.get("source");
    if (source == null || !PostgresPosition.isIn(source)) {
      throw new BadChangeException(
          "the record has no version: it needs source.lsn, source.sequence or a top-level version");
    }
    var position = PostgresPosition.of(source);
    Version version = position.version(operation, source, Fields.epochTime(payload), state);
    Change.Builder change =
        message
            .change(state.intern(table(source)), operation, version, "before", "after")
            .logPosition(Long.toUnsignedString(position.lsn()))
            .sourceTime(Fields.epochTime(source))
            .transactionId(source.text("txId"));
    return List.of(Placeholders.addRows(change, operation, message, UNTYPED).build());
  }

  private static Table table(JsonSlice source) {
    String name = source.text("table");
    if (name == null) {
      throw new BadChangeException("the record has no source.table");
    }
    return tableNamed(name, source);
  }

  static Table tableNamed(String name, JsonSlice source) {
    return new Table(
        Fields.textOrEmpty(source, "name"),
        Fields.textOrEmpty(source, "db"),
        Fields.textOrEmpty(source, "schema"),
        name);
  }
}
