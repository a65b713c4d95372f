package io.cdcsink.redis.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.JsonRows;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.write.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Compares rows in Redis with those of changes. */
final class StoredRows {
  private static final List<String> NOT_A_ROW = List.of("(the whole value)");
  // See hash.lua.
  private static final String EMPTY_ROW_FIELD = "cdcsink/empty";

  private StoredRows() {}

  /** The columns that differ; nothing if there is no such key. */
  static Mono<List<String>> differences(Session session, Layout layout, byte[] key, Change change) {
    Mono<List<String>> differing =
        layout.equals(Layout.HASH)
            ? session
                .commands()
                .hgetall(key)
                .collectMap(
                    field -> new String(field.getKey(), UTF_8),
                    field -> new String(field.getValue(), UTF_8))
                .filter(fields -> !fields.isEmpty())
                .map(fields -> ofHash(change, fields))
            : session.commands().get(key).map(json -> ofJson(change, json));
    return differing.onErrorReturn(
        error -> String.valueOf(error.getMessage()).startsWith("WRONGTYPE"), NOT_A_ROW);
  }

  private static List<String> ofJson(Change change, byte[] json) {
    if (change.after() == null || Arrays.equals(json, change.row().toJson())) {
      return List.of();
    }
    try {
      return JsonRows.differences(change, Row.fromJson(new String(json, UTF_8)));
    } catch (BadChangeException notAnObject) {
      return NOT_A_ROW;
    }
  }

  private static List<String> ofHash(Change change, Map<String, String> fields) {
    Row row = change.after();
    if (row == null) {
      return List.of();
    }
    return Stream.concat(
            row.columns().stream(), change.isPartial() ? Stream.empty() : fields.keySet().stream())
        .distinct()
        .filter(column -> !column.equals(EMPTY_ROW_FIELD))
        .filter(column -> !holds(fields.get(column), row, column))
        .toList();
  }

  private static boolean holds(@Nullable String field, Row row, String column) {
    if (Objects.equals(field, row.text(column))) {
      return true;
    }
    // A number, or one inside JSON, can have several spellings.
    Object value = row.get(column);
    try {
      return field != null
          && (value instanceof Number || value instanceof Map || value instanceof List)
          && JsonRows.same(value, Json.parse(field).value());
    } catch (BadChangeException notJson) {
      return false;
    }
  }
}
