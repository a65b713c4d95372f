package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Canal's flat messages: several rows of one table, every value a string, and no log position. */
public final class CanalEnvelope implements Envelope {
  private final KnownColumns known = new KnownColumns();
  private CanalColumns columns = new CanalColumns(JsonSlice.EMPTY);

  static boolean hasShape(JsonSlice payload) {
    return payload.has("type")
        && (payload.has("isDdl") || (payload.has("es") && payload.has("data")));
  }

  @Override
  public String name() {
    return "canal";
  }

  @Override
  public boolean recognises(Message message) {
    return hasShape(message.payload());
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    String type = Fields.word(payload, "type");
    if (Fields.isTrue(payload, "isDdl") && !type.equals("truncate")) {
      known.forget();
      return List.of();
    }
    if (type.equals("query") || type.equals("tidb_watermark")) {
      return List.of();
    }
    Operation operation = Fields.operation(payload, "type");
    if (operation.isUpsert()) {
      requireRow(requireNonNullElse(Fields.object(payload, "_tidb"), JsonSlice.EMPTY));
    }
    Table table =
        state.intern(
            new Table(
                "",
                Fields.textOrEmpty(payload, "database"),
                "",
                Fields.required(payload, "table").text()));
    Instant time = message.orderingTime(payload, "es");
    if (operation == Operation.TRUNCATE) {
      Version version = message.timeThenArrival(time, 0);
      return List.of(
          message
              .change(table, operation, version)
              .logPosition(message.hasOwnVersion() ? Arrival.idOf(version) : null)
              .sourceTime(time)
              .build());
    }
    List<JsonSlice> data = Fields.array(payload, "data");
    List<JsonSlice> old = Fields.array(payload, "old");
    if (data.isEmpty() || (!old.isEmpty() && old.size() != data.size())) {
      throw new BadChangeException("data has no rows, or old has another number of them");
    }
    List<String> key = Fields.array(payload, "pkNames").stream().map(JsonSlice::text).toList();
    columns =
        columns.orFor(requireNonNullElse(Fields.object(payload, "mysqlType"), JsonSlice.EMPTY));
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < data.size(); i++) {
      JsonSlice oldValues =
          old.isEmpty() || old.get(i).isNull() ? null : columns.row(old.get(i)).json();
      Change.Builder change =
          message
              .change(table, operation, message.timeThenArrival(time, i), "data", "old")
              .logPosition(ChangeIds.of(time, data.get(i), oldValues))
              .sourceTime(time);
      if (operation == Operation.UPDATE) {
        // NOBLOB, or a column was dropped.
        boolean lacksColumns = known.areMissingFrom(table, data.get(i));
        change.completeness(lacksColumns ? Completeness.PARTIAL_OR_NEW : Completeness.WHOLE);
      } else if (operation.isUpsert()) {
        known.sawNewRow(table, data.get(i));
      }
      changes.addAll(
          BinlogRows.complete(change, operation, columns.row(data.get(i)), oldValues, key));
    }
    return changes;
  }

  /** TiCDC sends only the key of a row that is too large for the topic. */
  private static void requireRow(JsonSlice tidb) {
    if (Fields.isTrue(tidb, "onlyHandleKey")
        || !Fields.textOrEmpty(tidb, "claimCheckLocation").isEmpty()) {
      throw new BadChangeException(
          "TiCDC sent only the row's key, since the row was too large. Raise max-message-bytes, set large-message-handle-option to none, and write the row again");
    }
  }
}
