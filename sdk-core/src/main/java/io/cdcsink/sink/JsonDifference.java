package io.cdcsink.sink;

import io.cdcsink.change.Row;
import io.cdcsink.internal.json.JsonSlice;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares rows by their JSON forms, in which 1.50 and 1.5 are one number. */
final class JsonDifference {
  private JsonDifference() {}

  static List<String> between(Row expectedRow, Row storedRow, boolean onlyExpectedColumns) {
    Map<String, @Nullable Object> expected = JsonSlice.parse(expectedRow.toJson()).toMap();
    Map<String, @Nullable Object> stored = storedRow.toMap();
    Set<String> columns = new LinkedHashSet<>(expected.keySet());
    if (!onlyExpectedColumns) {
      columns.addAll(stored.keySet());
    }
    return columns.stream().filter(column -> !sameMember(expected, stored, column)).toList();
  }

  private static boolean sameMember(Map<?, ?> one, Map<?, ?> other, Object name) {
    return one.containsKey(name) == other.containsKey(name) && same(one.get(name), other.get(name));
  }

  static boolean same(@Nullable Object one, @Nullable Object other) {
    if (Objects.equals(one, other)) {
      return true;
    } else if (one instanceof Number a && other instanceof Number b) {
      return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString())) == 0;
    } else if (one instanceof List<?> a && other instanceof List<?> b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> same(a.get(i), b.get(i)));
    }
    return one instanceof Map<?, ?> a
        && other instanceof Map<?, ?> b
        && a.size() == b.size()
        && a.keySet().stream().allMatch(name -> sameMember(a, b, name));
  }
}
