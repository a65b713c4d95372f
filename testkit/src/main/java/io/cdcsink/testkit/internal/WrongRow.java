package io.cdcsink.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A row on which a copy and its database disagree. Null stands for no row. */
public record WrongRow(String table, String id, @Nullable Row expected, @Nullable Row actual) {

  public static List<WrongRow> between(
      String table, Map<String, Row> expected, Map<String, Row> actual) {
    Set<String> ids = new TreeSet<>(expected.keySet());
    ids.addAll(actual.keySet());
    return ids.stream()
        .filter(id -> !Objects.equals(normal(expected.get(id)), normal(actual.get(id))))
        .map(id -> new WrongRow(table, id, expected.get(id), actual.get(id)))
        .toList();
  }

  /** The expected columns whose values differ; none if either row is missing. */
  public List<String> wrongColumns() {
    if (expected == null || actual == null) {
      return List.of();
    }
    return expected.columns().stream()
        .filter(
            column ->
                !Objects.equals(
                    normal(expected.select(List.of(column))),
                    normal(actual.select(List.of(column)))))
        .toList();
  }

  /** PostgreSQL and Debezium spell the same number, time or bytes differently. */
  private static @Nullable Object normal(@Nullable Object value) {
    if (value instanceof Row row) {
      return normal(Row.fromJson(new String(row.toJson(), UTF_8)).toMap());
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> normal = new HashMap<>();
      map.forEach((name, member) -> normal.put(name, normal(member)));
      return normal;
    } else if (value instanceof List<?> list) {
      return list.stream().map(WrongRow::normal).toList();
    } else if (value instanceof Number number) {
      return new BigDecimal(number.toString()).stripTrailingZeros();
    } else if (value instanceof String text
        && text.matches("\\d{4}-.{5}T[\\d:.]+(Z|[+-]\\d\\d:\\d\\d)")) {
      return OffsetDateTime.parse(text).toInstant();
    } else if (value instanceof String text && text.matches("\\\\x\\p{XDigit}*")) {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.substring(2)));
    }
    return value;
  }

  @Override
  public String toString() {
    return "%s %s: expected %s, found %s".formatted(table, id, json(expected), json(actual));
  }

  private static String json(@Nullable Row row) {
    return row == null ? "no row" : new String(row.toJson(), UTF_8);
  }
}
