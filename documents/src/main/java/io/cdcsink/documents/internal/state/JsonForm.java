package io.cdcsink.documents.internal.state;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns any row into JSON and a schema, from which the same values can be read again. */
final class JsonForm {
  private JsonForm() {}

  /** Throws a BadChangeException if a value is not of its type. */
  static JsonRow of(Row row) {
    if (row instanceof JsonRow json) {
      if (json.schema().hasEncodedColumns()) {
        // Now, so that the change is the dead letter and not each document that holds its row.
        json.writeJson((bytes, from, length) -> {});
      }
      return json;
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    Map<String, ColumnType> types = new LinkedHashMap<>(row.schema().types());
    types.keySet().retainAll(values.keySet());
    types.replaceAll((column, type) -> RowSchema.isHex(type) ? asBase64(type) : type);
    types.forEach(
        (column, type) -> values.computeIfPresent(column, (same, value) -> encode(value, type)));
    JsonRow form = parse(values, row.schema(), types);
    List<String> misread =
        types.keySet().stream().filter(c -> !readsBack(form, c, row.get(c))).toList();
    // Such a column keeps its JSON and loses its type, as when a look-up has replaced its value.
    for (String column : misread) {
      types.remove(column);
      values.put(column, row.get(column));
    }
    return misread.isEmpty() ? form : parse(values, row.schema(), types);
  }

  private static JsonRow parse(
      Map<String, @Nullable Object> values, Schema like, Map<String, ColumnType> types) {
    Schema schema =
        like.isConnectWithoutSchema() ? RowSchema.withTypes(like, types) : Schema.of(types);
    return new JsonRow(JsonSlice.parse(Row.of(values).toJson()), schema);
  }

  private static ColumnType asBase64(ColumnType hex) {
    ColumnType bytes = ColumnType.of(ColumnType.Kind.BYTES);
    return hex.isArray() ? bytes.asArray() : bytes;
  }

  /** Most values are read back from their own JSON. These need the stream's form. */
  private static Object encode(Object value, ColumnType type) {
    if (type.isArray() && value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : encode(item, type)).toList();
    } else if (type.kind() == ColumnType.Kind.JSON) {
      return Json.of(value).text();
    } else if (value instanceof Duration span) {
      int digits = type.precision() < 0 ? 6 : type.precision();
      return (digits <= 3
              ? TimeUnit.MILLISECONDS
              : digits <= 6 ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS)
          .convert(span);
    }
    return value;
  }

  private static boolean readsBack(JsonRow form, String column, @Nullable Object value) {
    if (value == null || !requireNonNull(form.schema().types().get(column)).isEncoded()) {
      return true;
    }
    try {
      Object read = form.schema().read(column, requireNonNull(form.json().get(column)).toJava());
      return Objects.deepEquals(read, value) || Json.of(read).equals(Json.of(value));
    } catch (BadChangeException notOfItsType) {
      return false;
    }
  }
}
