package io.cdcsink.internal.decode;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.json.JsonSlice;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A row that stays a slice of its record until someone reads a column. */
public final class JsonRow extends Row {
  /** For Kafka Connect's JSON with no schema: no type is known, but decimals are base64. */
  public static final Schema CONNECT_UNTYPED = Schema.none().withBase64Decimals();

  private final JsonSlice json;
  private final Schema schema;
  private volatile @Nullable Map<String, @Nullable Object> decoded;

  public JsonRow(JsonSlice json, Schema schema) {
    this.json = json;
    this.schema = schema;
  }

  public JsonSlice json() {
    return json;
  }

  /** A row of the columns that pass, by name and raw value. */
  public JsonRow keeping(BiPredicate<String, JsonSlice> keep) {
    return new JsonRow(
        JsonSlice.parse(rewrite((name, value) -> keep.test(name, value) ? value.toBytes() : null)),
        schema);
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
    if (json.size() == 1) { // most keys, and every record's key is decoded
      String column = json.name(0);
      return Collections.<String, @Nullable Object>singletonMap(
          column, schema.read(column, json.value(0).toJava()));
    }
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
    return schema.hasEncodedColumns() ? rewrite(this::decodedJson) : json.toBytes();
  }

  private byte[] decodedJson(String column, JsonSlice value) {
    ColumnType type = schema.types().get(column);
    return type == null || !type.isEncoded() || value.isNull()
        ? value.toBytes()
        : toJson(schema.read(column, value.toJava()));
  }

  /** This object with each value replaced, or left out where the replacement is null. */
  private byte[] rewrite(BiFunction<String, JsonSlice, byte @Nullable []> replacement) {
    var out = new ByteArrayOutputStream(json.length() + 32);
    out.write('{');
    for (int i = 0; i < json.size(); i++) {
      byte[] value = replacement.apply(json.name(i), json.value(i));
      if (value != null) {
        if (out.size() > 1) {
          out.write(',');
        }
        json.writeName(i, out);
        out.write(':');
        out.writeBytes(value);
      }
    }
    out.write('}');
    return out.toByteArray();
  }
}
