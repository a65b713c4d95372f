package io.cdcsink.elasticsearch;

import co.elastic.clients.json.JsonpDeserializer;
import io.cdcsink.change.Row;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParser.Event;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads answers with every digit kept, whichever JSON mapper the client was given. */
final class ExactJson {
  static final JsonpDeserializer<Row> ROW =
      JsonpDeserializer.of(
          EnumSet.of(Event.START_OBJECT), (parser, mapper, event) -> Row.of(object(parser)));

  private ExactJson() {}

  /** The value at a path of nested objects, or null. */
  static @Nullable Object at(@Nullable Object json, String... path) {
    Object value = json instanceof Row row ? row.toMap() : json;
    for (String name : path) {
      value = value instanceof Map<?, ?> object ? object.get(name) : null;
    }
    return value;
  }

  private static Map<String, @Nullable Object> object(JsonParser parser) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    while (parser.next() != Event.END_OBJECT) {
      members.put(parser.getString(), value(parser, parser.next()));
    }
    return members;
  }

  private static @Nullable Object value(JsonParser parser, Event event) {
    return switch (event) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        for (Event next = parser.next(); next != Event.END_ARRAY; next = parser.next()) {
          items.add(value(parser, next));
        }
        yield items;
      }
      case VALUE_STRING -> parser.getString();
      case VALUE_NUMBER -> parser.getBigDecimal();
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      default -> null;
    };
  }
}
