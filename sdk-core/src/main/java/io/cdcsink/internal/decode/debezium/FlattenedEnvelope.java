package io.cdcsink.internal.decode.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.internal.decode.Envelope;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.decode.record.DottedNames;
import io.cdcsink.internal.decode.record.Fields;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.decode.record.Message;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeHashes;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row with no envelope around it. Debezium's {@code ExtractNewRecordState} may have added some of
 * the envelope's fields, such as {@code __op} and {@code __source_lsn}, to it or to its headers.
 */
public final class FlattenedEnvelope implements Envelope {
  private static final String PREFIX = "__";
  private static final String SOURCE = "source_";
  private static final String TRANSACTION = "transaction_";
  private static final Set<String> OWN_FIELDS = Set.of("op", "deleted", "ts_ms", "ts_us", "ts_ns");
  private static final Set<String> TRANSACTION_FIELDS =
      Set.of("id", "total_order", "data_collection_order");
  // Named one by one, since a column of the user's can start with the prefix too.
  private static final Set<String> SOURCE_FIELDS =
      Set.of(
          """
          version connector name db schema table collection keyspace_name table_name snapshot sequence
          lsn txId xmin server_id gtid file pos row thread query change_lsn commit_lsn event_serial_no
          scn commit_scn txSeq ord lsid txnNumber wallTime"""
              .split("\\s"));

  private final boolean bare;
  private long nextLeadingNull;

  private FlattenedEnvelope(boolean bare) {
    this.bare = bare;
  }

  public static Envelope flattened() {
    return new FlattenedEnvelope(false);
  }

  /** Always ordered by offset, and never recognised, since any object could be a row. */
  public static Envelope bareRows() {
    return new FlattenedEnvelope(true);
  }

  @Override
  public String name() {
    return bare ? "rows" : "flattened";
  }

  @Override
  public boolean recognises(Message message) {
    JsonSlice payload = message.payload();
    return !bare
        && (payload.has("__op")
            || payload.has("__deleted")
            || payload.has("__table")
            || Header.find(message.record().headers(), "__op") != null);
  }

  @Override
  public List<Change> decode(Message message, TopicState state) {
    JsonSlice added = addedFields(message);
    JsonSlice source = part(added, SOURCE, SOURCE_FIELDS);
    Operation operation =
        Fields.isTrue(added, "deleted")
            ? Operation.DELETE
            : added.get("op") == null ? Operation.UPDATE : Fields.operation(added, "op");
    var event =
        new Event(
            message,
            operation,
            source,
            part(added, TRANSACTION, TRANSACTION_FIELDS),
            Fields.epochTime(added));
    Table table = state.intern(table(source, message.record()));
    JsonRow sent = message.asRow(JsonRow.CONNECT_UNTYPED);
    JsonRow row = added.size() == 0 ? sent : sent.keeping((name, value) -> !isAdded(name));
    // With no __deleted, deletes are null values. Those have no position, so only offsets order
    // all.
    LogPosition position =
        !bare && added.has("deleted") && Connector.of(source).hasPositionIn(source)
            ? ownPosition(event, state, () -> message.hashesOfRow(table, operation, row.json()))
            : byOffset(message.record());
    Change.Builder change =
        message
            .change(table, operation, position.version())
            .key(message.key(operation))
            .logPosition(message.hasOwnVersion() ? position.id() : null)
            .sourceTime(event.sourceTime())
            .transactionId(event.transactionId())
            .metadata(() -> new JsonRow(added, Schema.none()));
    JsonRow before = operation == Operation.DELETE ? row : null;
    return List.of(
        Placeholders.addRows(change, operation, before, operation.isUpsert() ? row : null).build());
  }

  @Override
  public Change.@Nullable Builder loneNull(SourceRecord record, TopicState state) {
    Change.Builder delete = state.deleteAfterPrevious(record);
    // Neither compaction nor a marker leaves a null value at a partition's very first offset.
    boolean opensPartition = record.origin() != null && record.offset() == nextLeadingNull;
    if (delete != null || !(bare || opensPartition)) {
      return delete;
    }
    nextLeadingNull++;
    LogPosition position = byOffset(record);
    return Change.builder(DottedNames.ofTopic(record.topic()), Operation.DELETE, position.version())
        .logPosition(position.id());
  }

  private static LogPosition ownPosition(
      Event event, TopicState state, Supplier<ChangeHashes> rows) {
    LogPosition position = LogPosition.of(Connector.of(event.source()), event, state, rows);
    Instant time = event.sourceTime();
    return position.version().scheme().equals("pg")
            && !event.source().has("sequence")
            && time != null
        ? new LogPosition(state.deletes().rank(rows.get(), position.version(), time), position.id())
        : position;
  }

  private static LogPosition byOffset(SourceRecord record) {
    Version version = Arrival.version(record, 0);
    return new LogPosition(version, Arrival.idOf(version));
  }

  private static Table table(JsonSlice source, SourceRecord record) {
    String name = DebeziumEnvelope.tableName(source);
    if (name == null) {
      return DottedNames.ofTopic(record.topic());
    }
    // The topic's schema keeps two tables of one name apart.
    return !source.has("schema")
            && !source.has("db")
            && record.topic().endsWith("." + name)
            && !name.contains(".")
        ? DottedNames.dotted(record.topic())
        : DebeziumEnvelope.tableNamed(name, source);
  }

  /** The fields that the transform added, without their prefix. */
  private static JsonSlice addedFields(Message message) {
    Map<String, JsonSlice> added = new LinkedHashMap<>();
    for (Header header : message.record().headers()) {
      if (isAdded(header.name())) {
        byte[] value = header.value();
        added.put(
            header.name().substring(PREFIX.length()),
            value == null ? JsonSlice.NULL : JsonSlice.ofText(new String(value, UTF_8)));
      }
    }
    JsonSlice payload = message.payload();
    for (int i = 0; i < payload.size(); i++) {
      String name = payload.name(i);
      if (isAdded(name)) {
        added.put(name.substring(PREFIX.length()), payload.value(i));
      }
    }
    return JsonSlice.object(added);
  }

  private static boolean isAdded(String name) {
    if (!name.startsWith(PREFIX)) {
      return false;
    }
    String field = name.substring(PREFIX.length());
    return OWN_FIELDS.contains(field)
        || SOURCE_FIELDS.contains(field)
        || TRANSACTION_FIELDS.contains(field)
        || field.startsWith(SOURCE)
        || field.startsWith(TRANSACTION);
  }

  /** Puts {@code source} or {@code transaction} together again. */
  private static JsonSlice part(JsonSlice added, String prefix, Set<String> unprefixed) {
    Map<String, JsonSlice> part = new HashMap<>();
    added
        .byName()
        .forEach(
            (name, value) -> {
              if (name.startsWith(prefix) || unprefixed.contains(name)) {
                part.put(name.startsWith(prefix) ? name.substring(prefix.length()) : name, value);
              }
            });
    return JsonSlice.object(part);
  }
}
