package io.cdcsink.search.internal.server;

import io.cdcsink.change.Row;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks into parsed JSON. */
public final class JsonPath {
  private JsonPath() {}

  /** The value at a path of nested objects, or null. */
  public static @Nullable Object at(@Nullable Object json, String... path) {
    Object value = json instanceof Row row ? row.toMap() : json;
    for (String name : path) {
      value = value instanceof Map<?, ?> object ? object.get(name) : null;
    }
    return value;
  }
}
