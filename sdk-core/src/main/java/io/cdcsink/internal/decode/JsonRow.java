package io.cdcsink.internal.decode;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.json.JsonSlice;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A row that stays a slice of its record until someone reads a column. */
public final class JsonRow extends Row {
  /** For Kafka Connect's JSON with no schema: no type is known, but decimals are base64. */
  public static final Schema CONNECT_UNTYPED = Schema.none().withBase64Decimals();

  private final JsonSlice json;
  private final Schema schema;
  private final @Nullable JsonSlice connectSchema;
  private volatile @Nullable Map<String, @Nullable Object> decoded;

  public JsonRow(JsonSlice json, Schema schema) {
    this(json, schema, null);
  }

  JsonRow(JsonSlice json, Schema schema, @Nullable JsonSlice connectSchema) {
    this.json = json;
    this.schema = schema;
    this.connectSchema = connectSchema;
  }

  /** Its record's schema, which says more of a column than its type. */
  public @Nullable JsonSlice connectSchema() {
    return connectSchema;
  }

  public JsonSlice json() {
    return json;
  }

  /** A row of the columns that pass, by name and raw value. */
  public JsonRow keeping(BiPredicate<String, JsonSlice> keep) {
    Map<String, JsonSlice> kept = json.byName();
    kept.entrySet().removeIf(column -> !keep.test(column.getKey(), column.getValue()));
    return new JsonRow(JsonSlice.object(kept), schema, connectSchema);
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> values = decoded;
    if (values == null) {
      values = decode();
      decoded = values;
    }
    return values;
  }

  private Map<String, @Nullable Object> decode() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < json.size(); i++) {
      String column = json.name(i);
      values.put(column, schema.read(column, json.value(i).toJava()));
    }
    return Collections.unmodifiableMap(values);
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Row withTypes(Schema types) {
    return new JsonRow(json, types.under(schema));
  }

  @Override
  public byte[] toJson() {
    return schema.hasEncodedColumns() ? json.toBytes(this::decodedJson) : json.toBytes();
  }

  /** Null for a column that stays as it is written. */
  private byte @Nullable [] decodedJson(int index) {
    String column = json.name(index);
    ColumnType type = schema.types().get(column);
    return type == null || !type.isEncoded()
        ? null
        : toJson(schema.read(column, json.value(index).toJava()));
  }
}
