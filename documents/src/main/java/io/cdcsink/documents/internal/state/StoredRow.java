package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.change.Version;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.sink.Guard;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A row as the pipeline shaped it, with its key and its guard. Nothing else of a change is kept: no
 * row before it, and no metadata.
 *
 * @param version encoded; empty for a row that has been forgotten, which refuses no change
 * @param sourceMillis {@link #NO_TIME} if unknown
 * @param keyJson null if the id spells the key
 * @param row null for a tombstone
 */
public record StoredRow(
    String version,
    long sourceMillis,
    String id,
    RowSchema keySchema,
    @Nullable JsonSlice keyJson,
    @Nullable JsonRow row) {
  private static final long NO_TIME = Long.MIN_VALUE;

  /** Throws a BadChangeException if one of the change's values is not of its type. */
  public static StoredRow of(Change change) {
    Row key = change.key().columns();
    Map<String, @Nullable Object> columns = key.toMap();
    JsonRow row = change.after() == null ? null : JsonForm.of(change.row());
    String version = change.version().encode();
    long time = millis(change.sourceTime());
    String id = change.key().id();
    if (columns.size() == 1 && columns.values().iterator().next() instanceof Long) {
      return new StoredRow(
          version,
          time,
          id,
          new RowSchema(key.schema(), columns.keySet().iterator().next()),
          null,
          row);
    }
    JsonRow json = JsonForm.of(key);
    return new StoredRow(version, time, id, new RowSchema(json.schema(), ""), json.json(), row);
  }

  private static long millis(@Nullable Instant time) {
    return time == null ? NO_TIME : time.toEpochMilli();
  }

  public @Nullable Guard guard() {
    return version.isEmpty()
        ? null
        : new Guard(
            Version.decode(version),
            sourceMillis == NO_TIME ? null : Instant.ofEpochMilli(sourceMillis),
            row == null);
  }

  /** The key's tombstone under another guard, or under none. */
  public StoredRow removed(@Nullable Guard guard) {
    return guard == null
        ? new StoredRow("", NO_TIME, id, keySchema, keyJson, null)
        : new StoredRow(
            guard.version().encode(), millis(guard.sourceTime()), id, keySchema, keyJson, null);
  }

  /** The same row, which refuses no change. */
  public StoredRow unguarded() {
    return new StoredRow("", NO_TIME, id, keySchema, keyJson, row);
  }

  public Key key() {
    if (keyJson == null) {
      byte[] json = Row.of(Map.of(keySchema.numberColumn(), Long.parseLong(id))).toJson();
      return Key.of(new JsonRow(JsonSlice.parse(json), keySchema.schema()));
    }
    return keyJson.size() == 0 ? Key.ofText(id) : Key.of(new JsonRow(keyJson, keySchema.schema()));
  }

  /** The key's values, by which an array is ordered. */
  public List<Object> keyValues() {
    if (keyJson == null) {
      return List.of(Long.parseLong(id));
    }
    return keyJson.size() == 0 ? List.of(id) : List.copyOf(key().columns().toMap().values());
  }

  byte[] encode(ToLongFunction<RowSchema> schemaIds) {
    byte[] idBytes = id.getBytes(UTF_8);
    int keyLength = keyJson == null ? 0 : keyJson.length();
    int rowLength = row == null ? 0 : Long.BYTES + row.json().length();
    var out =
        ByteBuffer.allocate(
            3 * Integer.BYTES
                + 2 * Long.BYTES
                + version.length()
                + idBytes.length
                + keyLength
                + rowLength);
    out.putInt(version.length()).put(version.getBytes(ISO_8859_1)).putLong(sourceMillis);
    out.putInt(idBytes.length)
        .put(idBytes)
        .putLong(schemaIds.applyAsLong(keySchema))
        .putInt(keyLength);
    if (keyJson != null) {
      out.put(keyJson.bytes(), keyJson.start(), keyLength);
    }
    if (row != null) {
      out.putLong(schemaIds.applyAsLong(new RowSchema(row.schema(), "")));
      out.put(row.json().bytes(), row.json().start(), row.json().length());
    }
    return out.array();
  }

  static StoredRow decode(byte[] stored, LongFunction<RowSchema> schemas) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    String version = new String(sized(in), ISO_8859_1);
    long time = in.getLong();
    String id = new String(sized(in), UTF_8);
    RowSchema keySchema = schemas.apply(in.getLong());
    byte[] key = sized(in);
    JsonRow row = null;
    if (in.hasRemaining()) {
      Schema schema = schemas.apply(in.getLong()).schema();
      row = new JsonRow(JsonSlice.parse(stored, in.position(), stored.length), schema);
    }
    return new StoredRow(
        version, time, id, keySchema, key.length == 0 ? null : JsonSlice.parse(key), row);
  }

  private static byte[] sized(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }
}
