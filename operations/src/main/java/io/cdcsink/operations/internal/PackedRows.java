package io.cdcsink.operations.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Packs a row as its schema's number and its JSON, and unpacks it with its types as they were. */
final class PackedRows {
  private final Numbering<Schema> schemas = new Numbering<>("row schemas");

  byte @Nullable [] pack(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    byte[] json = (hasJsonColumn(row.schema()) ? withJsonAsText(row) : row).toJson();
    return ByteBuffer.allocate(Integer.BYTES + json.length)
        .putInt(schemas.of(row.schema()))
        .put(json)
        .array();
  }

  @Nullable Row unpack(byte @Nullable [] packed) {
    return packed == null
        ? null
        : new Unpacked(
            Arrays.copyOfRange(packed, Integer.BYTES, packed.length),
            schemas.get(ByteBuffer.wrap(packed).getInt()));
  }

  private static boolean hasJsonColumn(Schema schema) {
    return schema.hasEncodedColumns()
        && schema.types().values().stream().anyMatch(type -> type.kind() == ColumnType.Kind.JSON);
  }

  /** Nested, a JSON string could not be told from the text of a JSON value. */
  private static Row withJsonAsText(Row row) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.replaceAll(
        (column, value) -> row.schema().types().containsKey(column) ? asText(value) : value);
    return Row.of(values);
  }

  private static @Nullable Object asText(@Nullable Object value) {
    return value instanceof Json json
        ? json.text()
        : value instanceof List<?> items ? items.stream().map(PackedRows::asText).toList() : value;
  }

  private static final class Unpacked extends Row {
    private final byte[] json;
    private final Schema schema;
    private volatile @Nullable Map<String, @Nullable Object> values;

    Unpacked(byte[] json, Schema schema) {
      this.json = json;
      this.schema = schema;
    }

    @Override
    public Map<String, @Nullable Object> toMap() {
      Map<String, @Nullable Object> known = values;
      if (known == null) {
        Row row = Row.fromJson(new String(json, UTF_8));
        // A schema of its own, since these values are spelled out whatever the stream's were.
        known =
            (schema.hasEncodedColumns() ? row.withTypes(Schema.of(schema.types())) : row).toMap();
        values = known;
      }
      return known;
    }

    @Override
    public Schema schema() {
      return schema;
    }

    @Override
    public byte[] toJson() {
      return hasJsonColumn(schema) ? super.toJson() : json;
    }
  }
}
