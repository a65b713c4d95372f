package io.cdcsink.shape;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.change.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes hidden columns out of a change's metadata and headers. */
final class Envelopes {
  // Statements, and MongoDB's accounts of an update, can quote any value.
  private static final Set<String> QUOTING =
      Set.of("query", "source_query", "sql", "updateDescription", "patch", "filter");
  // Debezium's own account of the record, which sinks read, and in which a name is no column's.
  private static final Set<String> OWN = Set.of("source", "transaction");
  private static final Pattern ADDED = Pattern.compile("^_*((after|before)[._])?");

  private Envelopes() {}

  static Change without(List<String> columns, Change change) {
    List<Header> headers = change.headers();
    return change.toBuilder()
        .metadata(() -> Row.of(without(columns, change.metadata().toMap())))
        .headers(
            headers.isEmpty()
                ? headers
                : headers.stream().filter(header -> !reveals(columns, header.name())).toList())
        .build();
  }

  private static Map<String, @Nullable Object> without(List<String> columns, Map<?, ?> fields) {
    Map<String, @Nullable Object> kept = new LinkedHashMap<>();
    fields.forEach(
        (key, value) -> {
          String name = String.valueOf(key);
          if (OWN.contains(name) && value instanceof Map) {
            kept.put(name, within(List.of(), value));
          } else if (!reveals(columns, name)) {
            kept.put(name, within(columns, value));
          }
        });
    return kept;
  }

  private static @Nullable Object within(List<String> columns, @Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(item -> within(columns, item)).toList();
    }
    return value instanceof Map<?, ?> fields ? without(columns, fields) : value;
  }

  private static boolean reveals(List<String> columns, String name) {
    String field = ADDED.matcher(name).replaceFirst("");
    return QUOTING.contains(field) || columns.contains(field) || columns.contains(name);
  }
}
