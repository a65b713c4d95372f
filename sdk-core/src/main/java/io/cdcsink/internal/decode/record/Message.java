package io.cdcsink.internal.decode.record;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.internal.decode.version.Arrival;
import io.cdcsink.internal.decode.version.ChangeHashes;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A record whose value is a JSON object, with its rows still undecoded. */
public final class Message {
  /** Stands in where the user takes versions from elsewhere. */
  public static final Version TO_BE_REPLACED = Version.of("none", 0);

  private final SourceRecord record;
  private final ConnectJson.Payload value;
  private final ConnectJson keys;
  private final boolean ownVersion;

  public Message(
      SourceRecord record, ConnectJson.Payload value, ConnectJson keys, boolean ownVersion) {
    this.record = record;
    this.value = value;
    this.keys = keys;
    this.ownVersion = ownVersion;
  }

  public SourceRecord record() {
    return record;
  }

  public JsonSlice payload() {
    return value.json();
  }

  /** The record's key; none for a truncate. */
  public Key key(Operation operation) {
    byte[] key = record.key();
    return key == null || operation == Operation.TRUNCATE ? Key.none() : RecordKeys.read(key, keys);
  }

  /** Whether the version comes from the envelope, and not from where the user said. */
  public boolean hasOwnVersion() {
    return ownVersion;
  }

  /** Reads the envelope's version, unless it will be replaced and so need not be there. */
  public Version version(Supplier<Version> own) {
    return ownVersion ? own.get() : TO_BE_REPLACED;
  }

  /**
   * The time in a field that orders the changes; it may be absent if the version will be replaced.
   */
  public @Nullable Instant orderingTime(JsonSlice object, String name) {
    return ownVersion || object.get(name) != null ? Fields.time(object, name) : null;
  }

  /** The version of the record's {@code index}th change: its time, with ties going by arrival. */
  public Version timeThenArrival(@Nullable Instant time, int index) {
    return time == null
        ? TO_BE_REPLACED
        : Version.of("time", time.getEpochSecond(), time.getNano())
            .followedBy(Arrival.of(record))
            .followedBy(index);
  }

  /** The hashes of the change whose rows are in {@code before} and {@code after}. */
  public ChangeHashes hashes(Table table, Operation operation) {
    return ChangeHashes.of(
        table, record.key(), operation, payload().get("before"), payload().get("after"));
  }

  /** The hashes of the change in a record that has one row and no envelope. */
  public ChangeHashes hashesOfRow(Table table, Operation operation, JsonSlice row) {
    return operation.isUpsert()
        ? ChangeHashes.of(table, record.key(), operation, null, row)
        : ChangeHashes.of(table, record.key(), operation, row, null);
  }

  /** The row in a field of the payload, in which Kafka Connect wrote the values. */
  public @Nullable JsonRow connectRow(String field) {
    return row(field, JsonRow.CONNECT_UNTYPED);
  }

  /** The row in a field of the payload, with its values spelled out. */
  public @Nullable JsonRow row(String field) {
    return row(field, Schema.none());
  }

  private @Nullable JsonRow row(String field, Schema untyped) {
    JsonSlice row = Fields.object(payload(), field);
    return row == null
        ? null
        : new JsonRow(row, value.schemaOf(field, untyped), value.connectSchema());
  }

  /** The payload itself as a row, with {@code untyped} as its schema if the record has none. */
  public JsonRow asRow(Schema untyped) {
    return new JsonRow(payload(), value.schemaOf("", untyped), value.connectSchema());
  }

  /** Starts a change with this record's headers, and its fields but the rows as metadata. */
  public Change.Builder change(
      Table table, Operation operation, Version version, String... rowFields) {
    JsonSlice payload = payload().unparsed(); // less for the collector to move while it waits
    return Change.builder(table, operation, version)
        .headers(record.headers())
        .metadata(() -> new JsonRow(payload, Schema.none()).without(rowFields));
  }
}
