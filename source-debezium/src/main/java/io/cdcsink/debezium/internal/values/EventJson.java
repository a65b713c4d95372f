package io.cdcsink.debezium.internal.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/** Writes values as Kafka Connect's JSON converter does, with {@link Irregular} ones put right. */
public final class EventJson {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private final JsonConverter withSchemas = converter(true);
  private final JsonConverter bare = converter(false);

  /** An irregular value, and the names of the structs that lead to it. */
  private record Place(List<String> path, Field field, Irregular value) {}

  private static JsonConverter converter(boolean schemas) {
    var converter = new JsonConverter();
    converter.configure(
        Map.of("schemas.enable", schemas, "replace.null.with.default", false), false);
    return converter;
  }

  public byte @Nullable [] bare(@Nullable Schema schema, @Nullable Object value) {
    return bare.fromConnectData("", schema, value);
  }

  /** One column's value. */
  public byte[] value(Schema schema, Object value) {
    try {
      return value instanceof Irregular
          ? JSON.writeValueAsBytes(json(schema, value))
          : bare.fromConnectData("", schema, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** It takes the irregular values out of the struct. */
  public byte @Nullable [] withSchema(@Nullable Schema schema, @Nullable Object value) {
    List<Place> places = new ArrayList<>();
    if (value instanceof Struct struct) {
      takeOut(struct, List.of(), places);
    }
    byte[] regular = withSchemas.fromConnectData("", schema, value);
    if (places.isEmpty()) {
      return regular;
    }
    try {
      JsonNode record = JSON.readTree(regular);
      for (Place place : places) {
        JsonNode row = record.get("payload");
        for (String name : place.path) {
          row = row.get(name);
        }
        ((ObjectNode) row).set(place.field.name(), json(place.field.schema(), place.value));
      }
      return JSON.writeValueAsBytes(record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Columns are in an envelope's rows, or at the top if a transform has unwrapped it. */
  private static void takeOut(Struct struct, List<String> path, List<Place> places) {
    for (Field field : struct.schema().fields()) {
      Object value = struct.get(field);
      if (value instanceof Irregular irregular) {
        places.add(new Place(path, field, irregular));
        struct.put(field, null);
      } else if (path.isEmpty() && value instanceof Struct row) {
        takeOut(row, List.of(field.name()), places);
      }
    }
  }

  private JsonNode json(Schema schema, @Nullable Object value) throws IOException {
    if (!(value instanceof Irregular irregular)) {
      return value == null ? JSON.nullNode() : JSON.readTree(bare(schema, value));
    }
    if (!(irregular.content() instanceof List<?> items)) {
      return JSON.valueToTree(irregular.content());
    }
    ArrayNode array = JSON.createArrayNode();
    for (Object item : items) {
      array.add(json(item instanceof Irregular.AsList ? schema : schema.valueSchema(), item));
    }
    return array;
  }
}
