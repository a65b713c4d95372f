package io.cdcsink.documents.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Schema;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What is needed to read a stored row or key as the stream gave it.
 *
 * @param numberColumn for a key that is one whole number, which its id spells; else empty
 */
public record RowSchema(Schema schema, String numberColumn) {
  /** A schema of other types, whose values are encoded as this schema's are. */
  public static Schema withTypes(Schema schema, Map<String, ColumnType> types) {
    return build(types, encodingOf(schema));
  }

  private static String encodingOf(Schema schema) {
    return schema.isConnectWithoutSchema()
        ? "untyped"
        : schema.equals(Schema.of(schema.types())) ? "plain" : "connect";
  }

  private static Schema build(Map<String, ColumnType> types, String encoding) {
    Schema plain = Schema.of(types);
    return switch (encoding) {
      case "untyped" -> plain.under(JsonRow.CONNECT_UNTYPED);
      case "connect" -> types.isEmpty() ? plain : plain.withBase64Decimals();
      default -> plain;
    };
  }

  byte[] toJson() {
    Map<String, Object> types = new LinkedHashMap<>();
    schema.types().forEach((column, type) -> types.put(column, spell(type)));
    return Json.of(List.of(numberColumn, encodingOf(schema), types)).text().getBytes(UTF_8);
  }

  private static List<Object> spell(ColumnType type) {
    String kind = isHex(type) ? "HEX" : type.kind().name();
    return List.of(kind, type.precision(), type.scale(), type.isArray());
  }

  static boolean isHex(ColumnType type) {
    return type.kind() == ColumnType.Kind.BYTES && type.toString().startsWith("hex");
  }

  static RowSchema fromJson(byte[] stored) {
    JsonSlice json = JsonSlice.parse(stored);
    Map<String, ColumnType> types = new LinkedHashMap<>();
    json.value(2).byName().forEach((column, type) -> types.put(column, type(type)));
    return new RowSchema(build(types, json.value(1).text()), json.value(0).text());
  }

  private static ColumnType type(JsonSlice json) {
    String kind = json.value(0).text();
    ColumnType type =
        kind.equals("HEX")
            ? ColumnType.parse("hex")
            : ColumnType.of(
                ColumnType.Kind.valueOf(kind),
                Integer.parseInt(json.value(1).text()),
                Integer.parseInt(json.value(2).text()));
    return Boolean.parseBoolean(json.value(3).text()) ? type.asArray() : type;
  }
}
