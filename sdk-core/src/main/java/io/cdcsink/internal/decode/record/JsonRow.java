package io.cdcsink.internal.decode.record;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.json.JsonSlice;
import io.cdcsink.internal.shared.RowShape;
import io.cdcsink.internal.shared.SlicedRow;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A row that stays a slice of its record until someone reads a column. */
public final class JsonRow extends Row implements SlicedRow {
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

  /** The schema of the row's record, which says more of a column than its type. */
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
      values.put(json.name(i), cell(i));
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
    if (!schema.hasEncodedColumns()) {
      JsonSlice line = json.onOneLine();
      return Arrays.copyOfRange(line.bytes(), line.start(), line.end());
    }
    var out = new ByteArrayOutputStream(json.length() + 32);
    writeJson(out::write);
    return out.toByteArray();
  }

  @Override
  public void writeJson(Output out) {
    JsonSlice line = json.onOneLine();
    int from = line.start();
    for (int i = 0; schema.hasEncodedColumns() && i < line.size(); i++) {
      ColumnType type = schema.types().get(line.name(i));
      if (type != null && type.isEncoded()) {
        byte[] time = EpochTimes.toJson(type, line.smallNumber(i));
        byte[] decoded = time != null ? time : toJson(cell(i));
        out.write(line.bytes(), from, line.valueStart(i) - from);
        out.write(decoded, 0, decoded.length);
        from = line.valueEnd(i);
      }
    }
    out.write(line.bytes(), from, line.end() - from);
  }

  @Override
  public boolean repeatsAColumn() {
    return json.names().distinct().size() < json.size();
  }

  @Override
  public RowShape shape() {
    return new RowShape(json.names(), schema);
  }

  @Override
  public byte[] bytes() {
    return json.bytes();
  }

  @Override
  public int cellStart(int column) {
    return json.valueStart(column);
  }

  @Override
  public int cellEnd(int column) {
    return json.valueEnd(column);
  }

  @Override
  public byte @Nullable [] timeCell(int column) {
    ColumnType type = schema.types().get(json.name(column));
    return type == null ? null : EpochTimes.toJson(type, json.smallNumber(column));
  }

  @Override
  public @Nullable Object cell(int column) {
    return schema.read(json.name(column), json.value(column).toJava());
  }
}
