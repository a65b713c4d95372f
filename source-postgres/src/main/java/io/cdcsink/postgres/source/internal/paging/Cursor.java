package io.cdcsink.postgres.source.internal.paging;

import io.cdcsink.change.Json;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.internal.StoredFormats;
import io.cdcsink.postgres.source.internal.table.PolledRow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where polling goes on: no row at or before this place can still appear.
 *
 * @param column the one that is polled by
 * @param place that column's value and, for a time, the key's, as text; empty at first
 * @param version the highest that the source has made up, if it does
 */
record Cursor(String column, List<String> place, long version) {
  private static final long FORMAT = 1;

  static Cursor parse(String text, String column) {
    if (text.isEmpty()) {
      return new Cursor(column, List.of(), 0);
    }
    Map<?, ?> json = objectOrEmpty(text);
    if (json.get("format") instanceof Long format) {
      StoredFormats.requireKnown("The checkpoint's cursor", format, FORMAT);
    }
    if (column.equals(json.get("column"))
        && json.get("place") instanceof List<?> place
        && json.get("version") instanceof Long version) {
      return new Cursor(column, place.stream().map(String::valueOf).toList(), version);
    }
    throw new SetupException(
        "The checkpoint was not made by polling column %s. Reset it.".formatted(column));
  }

  private static Map<?, ?> objectOrEmpty(String text) {
    try {
      return Json.parse(text).value() instanceof Map<?, ?> object ? object : Map.of();
    } catch (BadChangeException notJson) {
      return Map.of();
    }
  }

  /** Past these rows. */
  Cursor after(List<PolledRow> rows) {
    return rows.isEmpty() ? this : new Cursor(column, rows.get(rows.size() - 1).place(), version);
  }

  Cursor withVersion(long highest) {
    return new Cursor(column, place, highest);
  }

  String text() {
    Map<String, Object> json =
        Map.of("format", FORMAT, "column", column, "place", place, "version", version);
    return Json.of(new TreeMap<>(json)).text();
  }
}
