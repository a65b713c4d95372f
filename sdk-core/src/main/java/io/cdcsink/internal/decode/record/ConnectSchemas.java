package io.cdcsink.internal.decode.record;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.ColumnType.Kind;
import io.cdcsink.change.Schema;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.json.JsonSlice;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads column types from a Kafka Connect schema. */
final class ConnectSchemas {
  private static final int MILLIS = 3;
  private static final int MICROS = 6;
  private static final int NANOS = 9;

  private ConnectSchemas() {}

  /** The struct's own schema under "", and that of each struct in it under its field's name. */
  static Map<String, Schema> read(JsonSlice struct) {
    Map<String, Schema> schemas = new HashMap<>();
    schemas.put("", columns(struct));
    for (JsonSlice field : fields(struct)) {
      if ("struct".equals(field.text("type"))) {
        schemas.put(Fields.required(field, "field").text(), columns(field));
      }
    }
    return schemas;
  }

  private static Schema columns(JsonSlice struct) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (JsonSlice field : fields(struct)) {
      ColumnType type = typeOf(field);
      if (type != null) {
        types.put(Fields.required(field, "field").text(), type);
      }
    }
    return Schema.of(types).withBase64Decimals();
  }

  private static List<JsonSlice> fields(JsonSlice struct) {
    JsonSlice fields = struct.get("fields");
    return fields == null ? List.of() : fields.values();
  }

  private static @Nullable ColumnType typeOf(JsonSlice field) {
    String name = requireNonNullElse(field.text("name"), "");
    // Two connectors wrap each value in a cell, which is taken off before a row is read.
    if ((name.endsWith(".Cell") && fields(field).size() == 1) || isYugabyteCell(field)) {
      return typeOf(fields(field).get(0));
    }
    return switch (name) {
      case "org.apache.kafka.connect.data.Decimal" ->
          ColumnType.of(
              Kind.DECIMAL,
              parameter(field, "connect.decimal.precision", -1),
              parameter(field, "scale", 0));
      case "io.debezium.data.VariableScaleDecimal" -> ColumnType.of(Kind.DECIMAL);
      case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
          ColumnType.of(Kind.DATE);
      case "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" ->
          sized(Kind.TIME, MILLIS);
      case "io.debezium.time.MicroTime" -> sized(Kind.TIME, MICROS);
      case "io.debezium.time.NanoTime" -> sized(Kind.TIME, NANOS);
      case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
          sized(Kind.TIMESTAMP, MILLIS);
      case "io.debezium.time.MicroTimestamp" -> sized(Kind.TIMESTAMP, MICROS);
      case "io.debezium.time.NanoTimestamp" -> sized(Kind.TIMESTAMP, NANOS);
      case "io.debezium.time.MicroDuration" -> sized(Kind.INTERVAL, MICROS);
      case "io.debezium.time.NanoDuration" -> sized(Kind.INTERVAL, NANOS);
      case "io.debezium.time.Interval", "io.debezium.time.StructuredDuration" ->
          ColumnType.of(Kind.INTERVAL);
      case "io.debezium.time.IsoDate", "io.debezium.time.StructuredDate" ->
          ColumnType.of(Kind.DATE);
      case "io.debezium.time.IsoTime",
          "io.debezium.time.StructuredTime",
          "io.debezium.time.StructuredZonedTime" ->
          ColumnType.of(Kind.TIME);
      case "io.debezium.time.IsoTimestamp",
          "io.debezium.time.StructuredTimestamp",
          "io.debezium.time.StructuredZonedTimestamp" ->
          ColumnType.of(Kind.TIMESTAMP);
      case "io.debezium.time.ZonedTimestamp" -> ColumnType.of(Kind.TIMESTAMPTZ);
      case "io.debezium.time.ZonedTime" -> ColumnType.of(Kind.TIMETZ);
      case "io.debezium.data.Json" -> ColumnType.of(Kind.JSON);
      case "io.debezium.data.Uuid" -> ColumnType.of(Kind.UUID);
      case "io.debezium.data.Bits" -> sized(Kind.BITS, parameter(field, "length", -1));
      default -> plainTypeOf(field);
    };
  }

  private static boolean isYugabyteCell(JsonSlice field) {
    List<JsonSlice> parts = fields(field);
    return parts.size() == 2
        && parts.get(0).spells("field", "value")
        && parts.get(1).spells("field", "set");
  }

  private static @Nullable ColumnType plainTypeOf(JsonSlice field) {
    return switch (requireNonNullElse(field.text("type"), "")) {
      case "boolean" -> ColumnType.of(Kind.BOOLEAN);
      case "int8", "int16" -> ColumnType.of(Kind.SMALLINT);
      case "int32" -> ColumnType.of(Kind.INTEGER);
      case "int64" -> ColumnType.of(Kind.BIGINT);
      case "float", "float32" -> ColumnType.of(Kind.REAL);
      case "double", "float64" -> ColumnType.of(Kind.DOUBLE);
      case "string" -> ColumnType.of(Kind.TEXT);
      case "bytes" -> ColumnType.of(Kind.BYTES);
      case "array" -> {
        ColumnType item = typeOf(Fields.required(field, "items"));
        yield item == null ? null : item.asArray();
      }
      default -> null; // structs and maps stay the nested JSON that they are
    };
  }

  private static ColumnType sized(Kind kind, int precision) {
    return ColumnType.of(kind, precision, -1);
  }

  private static int parameter(JsonSlice field, String name, int absent) {
    JsonSlice parameters = field.get("parameters");
    String text = parameters == null ? null : parameters.text(name);
    try {
      return text == null ? absent : Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new BadChangeException("the schema's parameter " + name + " is not a whole number");
    }
  }
}
