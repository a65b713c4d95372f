package io.cdcsink.internal.decode.debezium;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Debezium's MongoDB events, whose keys and documents are Extended JSON inside strings. */
public final class MongoChanges {
  private static final String ID = "_id";

  private MongoChanges() {}

  /** The key that the record key {@code {"id": "<json>"}} stands for. */
  public static Key key(Key recordKey) {
    if (!(recordKey.columns().get("id") instanceof String json)) {
      return recordKey;
    }
    return keyOf(parse(json, "the key's id"));
  }

  private static Key keyOf(JsonSlice id) {
    return Key.of(Row.empty().with(ID, MongoDocument.plain(id)));
  }

  static Change.Builder complete(Change.Builder change, Event event, TopicState state) {
    state.learn(TopicState.Trait.MONGO_KEYS);
    JsonSlice payload = event.message().payload();
    JsonSlice before = document(payload, "before");
    JsonSlice after = document(payload, "after");
    Key key = key(event.message().key(event.operation()));
    JsonSlice id = requireNonNullElse(after, requireNonNullElse(before, JsonSlice.EMPTY)).get(ID);
    change
        .key(key.isNone() && id != null ? keyOf(id) : key)
        .before(before == null ? null : new MongoDocument(before));
    return after == null && event.operation() == Operation.UPDATE
        ? change.after(new MongoDocument(updatedFields(payload))).completeness(Completeness.PARTIAL)
        : change.after(after == null ? null : new MongoDocument(after));
  }

  /** The fields that an update with no whole document sets. A removed field becomes null. */
  private static JsonSlice updatedFields(JsonSlice payload) {
    JsonSlice update = Fields.object(payload, "updateDescription");
    if (update != null && Fields.array(update, "truncatedArrays").isEmpty()) {
      Map<String, JsonSlice> fields =
          requireNonNullElse(document(update, "updatedFields"), JsonSlice.EMPTY).byName();
      Fields.array(update, "removedFields")
          .forEach(name -> fields.put(name.text(), JsonSlice.NULL));
      if (fields.keySet().stream().noneMatch(name -> name.contains("."))) {
        return JsonSlice.object(fields);
      }
    }
    throw new BadChangeException(
        "the update has neither its whole document nor only top-level fields. Set the connector's capture.mode to change_streams_update_full");
  }

  private static @Nullable JsonSlice document(JsonSlice parent, String field) {
    JsonSlice value = parent.get(field);
    JsonSlice document = value != null && value.isString() ? parse(value.text(), field) : value;
    if (document != null && !document.isObject()) {
      throw new BadChangeException(field + " is not a document");
    }
    return document;
  }

  private static JsonSlice parse(String json, String name) {
    try {
      return JsonSlice.parse(json);
    } catch (BadChangeException e) {
      throw new BadChangeException(name + ": " + e.getMessage());
    }
  }
}
