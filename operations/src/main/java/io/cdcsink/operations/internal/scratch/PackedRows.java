package io.cdcsink.operations.internal.scratch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Bits;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Packs a row as its schema's number and its JSON, and unpacks it with its types as they were. */
final class PackedRows {
  private static final Schema BITS = Schema.of(Map.of("bits", ColumnType.of(ColumnType.Kind.BITS)));

  /** The values that JSON alone would not bring back as they were. */
  private static final List<Form<?>> FORMS =
      List.of(
          new Form<>(BigDecimal.class, BigDecimal::toString, BigDecimal::new),
          new Form<>(
              byte[].class, Base64.getEncoder()::encodeToString, Base64.getDecoder()::decode),
          new Form<>(Json.class, Json::text, Json::parse),
          new Form<>(
              Bits.class,
              bits -> String.valueOf(Json.of(bits).value()),
              digits -> requireNonNull(BITS.read("bits", digits))),
          new Form<>(Duration.class, Duration::toString, Duration::parse),
          new Form<>(LocalDate.class, LocalDate::toString, LocalDate::parse),
          new Form<>(LocalTime.class, LocalTime::toString, LocalTime::parse),
          new Form<>(LocalDateTime.class, LocalDateTime::toString, LocalDateTime::parse));

  private record Form<T>(
      Class<T> type, Function<T, String> writer, Function<String, Object> reader) {
    String write(Object value) {
      return writer.apply(type.cast(value));
    }
  }

  private final Numbering<Schema> schemas = new Numbering<>("row schemas");

  byte @Nullable [] pack(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    byte[] json =
        (row.schema().hasEncodedColumns()
                ? Row.of(convert(row, row.schema(), PackedRows::tagged))
                : row)
            .toJson();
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

  private static Map<String, @Nullable Object> convert(
      Row row, Schema schema, UnaryOperator<@Nullable Object> conversion) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.replaceAll(
        (column, value) -> {
          ColumnType type = schema.types().get(column);
          return type != null && type.isEncoded() ? conversion.apply(value) : value;
        });
    return Collections.unmodifiableMap(values);
  }

  /** A decoded value is never a map, so one can stand for a form's number and its text. */
  private static @Nullable Object tagged(@Nullable Object value) {
    for (int i = 0; i < FORMS.size(); i++) {
      if (value != null && FORMS.get(i).type.isInstance(value)) {
        return Map.of(String.valueOf(i), FORMS.get(i).write(value));
      }
    }
    return value instanceof List<?> items ? items.stream().map(PackedRows::tagged).toList() : value;
  }

  private static @Nullable Object untagged(@Nullable Object value) {
    if (value instanceof Map<?, ?> tag) {
      Map.Entry<?, ?> only = tag.entrySet().iterator().next();
      return FORMS
          .get(Integer.parseInt(only.getKey().toString()))
          .reader
          .apply(only.getValue().toString());
    }
    return value instanceof List<?> items
        ? items.stream().map(PackedRows::untagged).toList()
        : value;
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
        known = convert(Row.fromJson(new String(json, UTF_8)), schema, PackedRows::untagged);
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
      return schema.hasEncodedColumns() ? super.toJson() : json;
    }
  }
}
