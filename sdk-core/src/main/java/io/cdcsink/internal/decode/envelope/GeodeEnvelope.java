package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The events of the Geode graph database. A node or an edge is a row of the table that its id
 * names.
 */
public final class GeodeEnvelope implements Envelope {
  private static final String KEY = "entity_id";

  @Override
  public String name() {
    return "geode";
  }

  @Override
  public boolean recognises(Message message) {
    JsonSlice payload = message.payload();
    return payload.has("operation")
        && (payload.has("graph") || (payload.has(KEY) && payload.has("entity_type")));
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    if (Fields.word(payload, "operation").startsWith("schema")
        || "schema".equalsIgnoreCase(payload.text("entity_type"))) {
      return List.of();
    }
    Operation operation = Fields.operation(payload, "operation");
    String id = Fields.required(payload, KEY).text();
    if (id.indexOf(':') < 1 || operation == Operation.TRUNCATE) {
      throw new BadChangeException(
          "the event is not about one entity with an entity_id such as person:7");
    }
    var table =
        new Table("", Fields.textOrEmpty(payload, "graph"), "", id.substring(0, id.indexOf(':')));
    Instant time = message.orderingTime(payload, "timestamp");
    String eventId = payload.text("event_id");
    return List.of(
        message
            .change(
                state.intern(table), operation, message.timeThenArrival(time, 0), "before", "after")
            .key(Key.of(KEY, id))
            .logPosition(eventId != null ? eventId : ChangeIds.of(time, payload.get("after")))
            .sourceTime(time)
            .transactionId(payload.text("transaction_id"))
            .before(row(payload, "before"))
            .after(row(payload, "after"))
            .build());
  }

  /** The properties, then whatever stands beside them: a node's labels, an edge's ends. */
  private static @Nullable Row row(JsonSlice payload, String field) {
    JsonSlice image = Fields.object(payload, field);
    if (image == null) {
      return null;
    }
    Map<String, JsonSlice> columns =
        requireNonNullElse(Fields.object(image, "properties"), JsonSlice.EMPTY).byName();
    image
        .byName()
        .forEach(
            (name, value) -> {
              if (!name.equals("properties") && columns.put(name, value) != null) {
                throw new BadChangeException(
                    "the entity has both its own %1$s and a property named %1$s".formatted(name));
              }
            });
    return new JsonRow(JsonSlice.object(columns), Schema.none());
  }
}
