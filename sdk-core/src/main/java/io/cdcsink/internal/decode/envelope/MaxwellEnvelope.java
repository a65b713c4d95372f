package io.cdcsink.internal.decode.envelope;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeIds;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maxwell's {@code database}, {@code table}, {@code type}, {@code ts}, {@code data} and {@code
 * old}.
 */
public final class MaxwellEnvelope implements Envelope {
  private static final String SCHEME = "maxwell";
  private static final String KEY_PREFIX = "pk.";
  private static final Pattern NO_ROW =
      Pattern.compile("bootstrap-(start|complete)|(table|database)-(create|alter|drop)|heartbeat");

  private final KnownColumns known = new KnownColumns();

  @Override
  public String name() {
    return "maxwell";
  }

  @Override
  public boolean recognises(Message message) {
    JsonSlice payload = message.payload();
    return payload.has("database")
        && payload.has("type")
        && (payload.has("data") || payload.has("sql"))
        && !CanalEnvelope.hasShape(payload);
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice payload = message.payload();
    String type = Fields.word(payload, "type");
    if (NO_ROW.matcher(type).matches()) {
      if (type.equals("bootstrap-start") && payload.get("ts") != null) {
        state.sawBootstrapStart(table(payload), Fields.time(payload, "ts"));
      } else if (type.startsWith("table-")) {
        known.forget();
      }
      return List.of();
    }
    Operation operation =
        type.equals("bootstrap-insert") ? Operation.SNAPSHOT : Fields.operation(payload, "type");
    JsonRow data = message.row("data");
    if (data == null || operation == Operation.TRUNCATE) {
      throw new BadChangeException("the record has no row in data");
    }
    Table table = state.intern(table(payload));
    Instant time = message.orderingTime(payload, "ts");
    // A row is as old as the query that reads it, and the changes made meanwhile come after it.
    Instant asOf =
        operation == Operation.SNAPSHOT && time != null ? state.bootstrapStart(table, time) : time;
    Version version = message.version(() -> version(message, requireNonNull(asOf), state));
    // Such a row ranks below every streamed one, and with a late time would pass for a new log.
    boolean bootstrapAmongPositions =
        operation == Operation.SNAPSHOT
            && payload.get("position") == null
            && state.has(TopicState.Trait.MAXWELL_POSITIONS);
    Change.Builder change =
        message
            .change(table, operation, version, "data", "old")
            .logPosition(
                ChangeIds.of(
                    time,
                    payload.get("xid"),
                    payload.get("xoffset"),
                    data.json(),
                    payload.get("old")))
            .sourceTime(bootstrapAmongPositions ? null : asOf)
            .transactionId(payload.text("xid"));
    List<String> key = keyColumns(message, data.json());
    JsonSlice old = Fields.object(payload, "old");
    if (operation == Operation.UPDATE) {
      change.completeness(completeness(table, data.json(), old, key, state));
    } else if (operation.isUpsert()) {
      known.sawNewRow(table, data.json());
    }
    return BinlogRows.complete(change, operation, data, old, key);
  }

  private static Table table(JsonSlice payload) {
    return new Table(
        "", Fields.textOrEmpty(payload, "database"), "", Fields.required(payload, "table").text());
  }

  /** With binlog_row_image=MINIMAL, an update has no old value unless it changes the key. */
  private Completeness completeness(
      Table table, JsonSlice data, @Nullable JsonSlice old, List<String> key, TopicState state) {
    boolean lacksColumns = known.areMissingFrom(table, data);
    if (old != null && !key.containsAll(old.byName().keySet())) {
      // NOBLOB, or a column was dropped.
      return lacksColumns ? Completeness.PARTIAL_OR_NEW : Completeness.WHOLE;
    }
    if (old == null && lacksColumns) {
      state.learn(TopicState.Trait.MAXWELL_MINIMAL_IMAGES);
    }
    if (lacksColumns || state.has(TopicState.Trait.MAXWELL_MINIMAL_IMAGES)) {
      return Completeness.PARTIAL;
    }
    if (old != null) {
      return Completeness.WHOLE;
    }
    return known.has(table) ? Completeness.PARTIAL_OR_NEW : Completeness.PARTIAL;
  }

  /** One scheme with and without positions, since bootstrap rows never have one. */
  private static Version version(Message message, Instant time, TopicState state) {
    JsonSlice payload = message.payload();
    String position = payload.text("position");
    if (position == null) {
      return Version.of(SCHEME, 0, time.toEpochMilli()).followedBy(Arrival.of(message.record()));
    }
    int colon = position.lastIndexOf(':');
    long file = Fields.binlogNumber(position.substring(0, Math.max(colon, 0)), "position");
    long pos = Fields.number(position.substring(colon + 1), "the offset in position");
    state.learn(TopicState.Trait.MAXWELL_POSITIONS);
    Version event = Version.of(SCHEME, 1, file, pos);
    if (Fields.isTrue(payload, "commit")) {
      return event.followedBy(Long.MAX_VALUE);
    }
    return payload.get("xoffset") == null
        ? event.followedBy(Arrival.of(message.record()))
        : event.followedBy(Fields.requiredNumber(payload, "xoffset"));
  }

  private static List<String> keyColumns(Message message, JsonSlice data) {
    List<JsonSlice> stated = Fields.array(message.payload(), "primary_key_columns");
    if (!stated.isEmpty()) {
      return stated.stream().map(JsonSlice::text).toList();
    }
    // The record key has the columns' names in lower case.
    Set<String> columns = data.byName().keySet();
    return namesInRecordKey(message.record().key()).stream()
        .map(name -> columns.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name))
        .toList();
  }

  /** From {@code {"database", "table", "pk.id": 1}} or {@code ["db", "table", [{"id": 1}]]}. */
  private static List<String> namesInRecordKey(byte @Nullable [] bytes) {
    if (bytes == null || bytes.length == 0 || (bytes[0] != '{' && bytes[0] != '[')) {
      return List.of();
    }
    JsonSlice key = JsonSlice.parse(bytes);
    Stream<String> names =
        key.isArray() && key.size() == 3
            ? key.value(2).values().stream().flatMap(column -> column.byName().keySet().stream())
            : key.byName().keySet().stream()
                .filter(name -> name.startsWith(KEY_PREFIX) || !key.has("database"))
                .map(
                    name ->
                        name.startsWith(KEY_PREFIX) ? name.substring(KEY_PREFIX.length()) : name);
    return names.toList();
  }
}
