package io.cdcsink.avro;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * States an Avro schema as Kafka Connect would. Connect's converters keep a logical type's name in
 * {@code connect.name}; Avro's own logical types get the name of their equal.
 */
final class ConnectSchema {
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  // An envelope, its row and ScyllaDB's cell. Nothing deeper is typed, and a record can hold
  // itself.
  private static final int TYPED_LEVELS = 3;
  private static final Map<String, String> LOGICAL_TYPES =
      Map.ofEntries(
          Map.entry("decimal", DECIMAL),
          Map.entry("uuid", "io.debezium.data.Uuid"),
          Map.entry("date", "io.debezium.time.Date"),
          Map.entry("time-millis", "io.debezium.time.Time"),
          Map.entry("time-micros", "io.debezium.time.MicroTime"),
          Map.entry("timestamp-millis", "io.debezium.time.ZonedTimestamp"),
          Map.entry("timestamp-micros", "io.debezium.time.ZonedTimestamp"),
          Map.entry("timestamp-nanos", "io.debezium.time.ZonedTimestamp"),
          Map.entry("local-timestamp-millis", "io.debezium.time.Timestamp"),
          Map.entry("local-timestamp-micros", "io.debezium.time.MicroTimestamp"),
          Map.entry("local-timestamp-nanos", "io.debezium.time.NanoTimestamp"));

  private ConnectSchema() {}

  static String of(Schema avro) {
    return describe(avro, 0).toString();
  }

  /** Avro's own logical type, unless Connect named the type, else empty. */
  static String logicalType(Schema avro) {
    return avro.getProp("connect.name") != null
        ? ""
        : requireNonNullElse(avro.getProp("logicalType"), "");
  }

  /** Null unless the schema is a decimal's. */
  static @Nullable Integer decimalScale(Schema avro) {
    if (!DECIMAL.equals(name(avro))) {
      return null;
    }
    Object scale = parameters(avro).get("scale");
    return Integer.valueOf(
        requireNonNullElse(scale, requireNonNullElse(avro.getObjectProp("scale"), 0)).toString());
  }

  /** Whether the array is Connect's encoding of a map whose keys an Avro map cannot hold. */
  static boolean isMapOfEntries(Schema array) {
    Schema item = array.getElementType();
    return item.getType() == Schema.Type.RECORD
        && item.getFields().size() == 2
        && (item.getFullName().equals("io.confluent.connect.avro.MapEntry")
            || "MapEntry".equals(item.getProp("connect.internal.type")));
  }

  /** The one type beside null in a union; any other schema as it is. */
  static Schema withoutNull(Schema avro) {
    List<Schema> types =
        avro.isUnion()
            ? avro.getTypes().stream().filter(type -> !type.isNullable()).toList()
            : List.of();
    return types.size() == 1 ? types.get(0) : avro;
  }

  private static ObjectNode describe(Schema nullable, int level) {
    Schema avro = withoutNull(nullable);
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("type", type(avro)).put("name", name(avro));
    ObjectNode parameters = json.putObject("parameters");
    if (logicalType(avro).equals("decimal")) {
      parameters.put("scale", decimalScale(avro));
      parameters.putPOJO("connect.decimal.precision", avro.getObjectProp("precision"));
    }
    parameters(avro)
        .forEach((name, value) -> parameters.put(String.valueOf(name), String.valueOf(value)));
    if (avro.getType() == Schema.Type.ARRAY) {
      json.set("items", describe(avro.getElementType(), level));
    } else if (avro.getType() == Schema.Type.RECORD && level < TYPED_LEVELS) {
      ArrayNode fields = json.putArray("fields");
      avro.getFields().forEach(field -> fields.add(describe(field, level + 1)));
    }
    return json;
  }

  /** Only whether there is a default matters, and not its value. */
  private static ObjectNode describe(Schema.Field field, int level) {
    ObjectNode json = describe(field.schema(), level).put("field", field.name());
    boolean hasDefault = field.hasDefaultValue() && field.defaultVal() != JsonProperties.NULL_VALUE;
    return json.put("optional", field.schema().isNullable()).put("default", hasDefault ? "" : null);
  }

  private static @Nullable String name(Schema avro) {
    String name = avro.getProp("connect.name");
    return name != null ? name : LOGICAL_TYPES.get(logicalType(avro));
  }

  private static Map<?, ?> parameters(Schema avro) {
    return avro.getObjectProp("connect.parameters") instanceof Map<?, ?> map ? map : Map.of();
  }

  private static String type(Schema avro) {
    return switch (avro.getType()) {
      case INT -> requireNonNullElse(avro.getProp("connect.type"), "int32");
      case LONG -> "int64";
      case STRING, ENUM -> "string";
      case BYTES, FIXED -> "bytes";
      case RECORD -> "struct";
      default -> avro.getType().getName();
    };
  }
}
