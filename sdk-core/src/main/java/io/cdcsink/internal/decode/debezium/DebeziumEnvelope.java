package io.cdcsink.internal.decode.debezium;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Debezium's {@code before}, {@code after}, {@code source} and {@code op}. */
public final class DebeziumEnvelope implements Envelope {
  private static final String[] ROWS = {"before", "after"};
  private static final Set<String> TIMES = Set.of("ts_ms", "ts_us", "ts_ns");
  private static final Set<String> TRANSACTION = Set.of("status", "id", "event_count");
  private static final Set<String> SCHEMA_CHANGE =
      Set.of("source", "databaseName", "schemaName", "ddl");

  /** Heartbeat, transaction, schema-change and message records, on any topic. */
  public static boolean isBookkeeping(JsonSlice payload) {
    if (payload.kindOf("op") != 'n') {
      return payload.has("message")
          && "m".equalsIgnoreCase(payload.text("op"))
          && Fields.isObject(payload, "source");
    }
    if (payload.has("event_count")) {
      String status = payload.text("status");
      return ("BEGIN".equals(status) || "END".equals(status))
          && (payload.has("data_collections") || hasOnly(payload, TRANSACTION));
    }
    return payload.has("ddl")
        ? Fields.isObject(payload, "source")
            && (payload.has("tableChanges") || hasOnly(payload, SCHEMA_CHANGE))
        : payload.has("ts_ms") && hasOnly(payload, Set.of());
  }

  /** Times aside. A bare row with some of these names among its columns is still a row. */
  private static boolean hasOnly(JsonSlice payload, Set<String> names) {
    return IntStream.range(0, payload.size())
        .mapToObj(payload::name)
        .allMatch(name -> names.contains(name) || TIMES.contains(name));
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
    JsonSlice op = Fields.required(payload, "op");
    if (op.isString()
        && op.length() == 3
        && (op.firstCharacter() == 'm' || op.firstCharacter() == 'M')) {
      return List.of();
    }
    Operation operation = Fields.operationIn(op, "op");
    JsonSlice source = requireNonNullElse(payload.get("source"), JsonSlice.EMPTY);
    Connector connector = Connector.of(source);
    var event =
        new Event(
            message, operation, source, payload.get("transaction"), Fields.epochTime(payload));
    LogPosition position =
        LogPosition.of(
            connector,
            event,
            state,
            () -> message.hashes(table(payload, source, state), operation));
    Key key = message.key(operation);
    Change.Builder change =
        message
            .change(table(payload, source, state), operation, position.version(), ROWS)
            .key(key)
            .logPosition(position.id())
            .sourceTime(event.sourceTime())
            .transactionId(event.transactionId());
    Change.Builder withRows =
        switch (connector) {
          case MONGODB -> MongoChanges.complete(change, event, state);
          case SCYLLA -> ScyllaCells.addRows(change, event, state);
          default -> RowImages.addRows(change, event, connector, key);
        };
    return List.of(withRows.build());
  }

  private static Table table(JsonSlice payload, JsonSlice source, TopicState state) {
    Table last = state.lastTable();
    if (last != null
        && source.spells("table", last.name())
        && source.spells("schema", last.schema())
        && source.spells("db", last.database())
        && source.spells("name", last.origin())) {
      return last;
    }
    String name = tableName(source);
    name = name == null ? payload.text("table") : name;
    if (name == null) {
      throw new BadChangeException("the record has no source.table");
    }
    return state.intern(tableNamed(name, source));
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
