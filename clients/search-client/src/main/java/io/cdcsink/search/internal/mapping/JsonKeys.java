package io.cdcsink.search.internal.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.internal.shared.JoinedRow;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets OpenSearch search JSON of any shape. It refuses a scalar where it has seen an object, so the
 * column is an object that it does not parse. The column's values go beside the guard under flat
 * names, and the mapping copies them to the column's fields.
 */
public final class JsonKeys {
  /** The member of {@link Mapping#OWN_FIELD} that holds the values, by column and flat name. */
  public static final String MEMBER = "json";

  // Within the default of index.mapping.depth.limit.
  private static final int MAX_DEPTH = 18;

  private JsonKeys() {}

  /** The member for a row's JSON, which is decoded only if it may have an object in it. */
  public static Map<String, Object> of(byte[] json, Predicate<String> isCopied) {
    if (new String(json, ISO_8859_1).indexOf('{', 1) < 0) {
      return Map.of();
    }
    Map<String, Object> byColumn = new HashMap<>();
    Row.fromJson(new String(json, UTF_8))
        .toMap()
        .forEach(
            (column, value) -> {
              if (hasObject(value) && isCopied.test(column)) {
                byColumn.put(column, flatten(column, value));
              }
            });
    return byColumn;
  }

  private static Map<String, List<Object>> flatten(String column, @Nullable Object json) {
    Map<String, List<Object>> values = new HashMap<>();
    forEachScalar(
        column,
        json,
        (path, scalar) -> {
          if (canBeField(path)) {
            values.computeIfAbsent(flatName(path), name -> new ArrayList<>()).add(scalar);
          }
        });
    return values;
  }

  private static void forEachScalar(
      String path, @Nullable Object value, BiConsumer<String, Object> visitor) {
    if (value instanceof Json json) {
      forEachScalar(path, json.value(), visitor);
    } else if (value instanceof Map<?, ?> object) {
      object.forEach((name, member) -> forEachScalar(path + "." + name, member, visitor));
    } else if (value instanceof List<?> items) {
      items.forEach(item -> forEachScalar(path, item, visitor));
    } else if (value != null) {
      visitor.accept(path, value);
    }
  }

  /** A joined row does not count, since its columns have a fixed shape. */
  static boolean hasObject(@Nullable Object value) {
    if (value instanceof Json json) {
      return hasObject(json.value());
    } else if (value instanceof List<?> items) {
      return items.stream().anyMatch(JsonKeys::hasObject);
    }
    return value instanceof Map && !(value instanceof JoinedRow);
  }

  /** Whether the path lies within its column, and OpenSearch takes it as a field's name. */
  static boolean canBeField(String path) {
    String[] parts = path.split("\\.", -1);
    return path.length() <= MappingUpdate.MAX_PATH_LENGTH
        && parts.length > 1
        && parts.length <= MAX_DEPTH
        && Stream.of(parts).noneMatch(String::isBlank);
  }

  /** The path within its column, with no dot left in it. */
  static String flatName(String path) {
    return URLEncoder.encode(path.substring(path.indexOf('.') + 1), UTF_8).replace('.', '/');
  }

  /** The content to map a key for, so that no later value is refused or cut short. */
  static Content widened(Content content) {
    return switch (content) {
      case BOOLEAN -> Content.CODE;
      case WHOLE -> Content.DECIMAL;
      case SPECIAL -> Content.TEXT;
      default -> content;
    };
  }
}
