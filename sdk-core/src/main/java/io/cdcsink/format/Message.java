package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record whose value is a JSON object, with its rows still undecoded. */
final class Message {
  private final SourceRecord record;
  private final ConnectJson.Payload value;
  private final ConnectJson keys;

  Message(SourceRecord record, ConnectJson.Payload value, ConnectJson keys) {
    this.record = record;
    this.value = value;
    this.keys = keys;
  }

  SourceRecord record() {
    return record;
  }

  JsonSlice payload() {
    return value.json();
  }

  Key key() {
    byte[] key = record.key();
    return key == null ? Key.none() : RecordKeys.read(key, keys);
  }

  /**
   * The row in a field of the payload.
   *
   * @param untyped the schema to use if the record has none
   */
  @Nullable JsonRow row(String field, Schema untyped) {
    JsonSlice row = payload().get(field);
    if (row != null && !row.isObject()) {
      throw new BadChangeException(field + " is not a JSON object");
    }
    return row == null ? null : new JsonRow(row, value.schemaOf(field, untyped));
  }

  /**
   * Starts a change with this record's key and headers, and its fields but the rows as metadata.
   */
  Change.Builder change(Table table, Operation operation, Version version, String... rowFields) {
    JsonSlice payload = payload();
    return Change.builder(table, operation, version)
        .key(operation == Operation.TRUNCATE ? Key.none() : key())
        .headers(record.headers())
        .metadata(() -> new JsonRow(payload, Schema.none()).without(rowFields));
  }
}
