package io.cdcsink.internal.shared;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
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

/**
 * Compares rows by their JSON forms, in which 1.50 and 1.5 are one number. For reading back a copy
 * that is stored as JSON. Thread-safe.
 */
public final class JsonRows {
  private JsonRows() {}

  /** The columns in which a stored row differs from a change's. None for a delete. */
  public static List<String> differences(Change change, Row storedRow) {
    if (change.after() == null) {
      return List.of();
    }
    Map<String, @Nullable Object> expected = JsonSlice.parse(change.row().toJson()).toMap();
    Map<String, @Nullable Object> stored = storedRow.toMap();
    Set<String> columns = new LinkedHashSet<>(expected.keySet());
    if (!change.isPartial()) {
      columns.addAll(stored.keySet());
    }
    return columns.stream().filter(column -> !sameMember(expected, stored, column)).toList();
  }

  /** Whether a row's value is the same as one that was parsed from stored JSON. */
  public static boolean same(@Nullable Object value, @Nullable Object stored) {
    return equal(Json.of(value).value(), stored);
  }

  private static boolean sameMember(Map<?, ?> one, Map<?, ?> other, Object name) {
    return one.containsKey(name) == other.containsKey(name)
        && equal(one.get(name), other.get(name));
  }

  private static boolean equal(@Nullable Object one, @Nullable Object other) {
    if (Objects.equals(one, other)) {
      return true;
    } else if (one instanceof Number a && other instanceof Number b) {
      return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString())) == 0;
    } else if (one instanceof List<?> a && other instanceof List<?> b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> equal(a.get(i), b.get(i)));
    }
    return one instanceof Map<?, ?> a
        && other instanceof Map<?, ?> b
        && a.size() == b.size()
        && a.keySet().stream().allMatch(name -> sameMember(a, b, name));
  }
}
