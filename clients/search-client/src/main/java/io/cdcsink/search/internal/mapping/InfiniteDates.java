package io.cdcsink.search.internal.mapping;

import io.cdcsink.change.Row;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts infinite dates into ranges and sorts. Elasticsearch cannot read "infinity", so a far date
 * goes beside the guard, and the mapping copies it to the column's field.
 */
public final class InfiniteDates {
  /** The member of {@link Mapping#OWN_FIELD} that holds the far dates, by column. */
  public static final String MEMBER = "infinite";

  private static final Map<String, String> FAR_DATES =
      Map.of("infinity", "+9999999-01-01", "-infinity", "-9999999-01-01");

  private InfiniteDates() {}

  /** By column; nearly always empty, which the row's JSON shows without decoding the row. */
  public static Map<String, Object> of(Row row, byte[] json) {
    if (!new String(json, StandardCharsets.ISO_8859_1).contains("infinity")) {
      return Map.of();
    }
    Map<String, Object> farDates = new HashMap<>();
    row.toMap()
        .forEach(
            (column, value) -> {
              if (isInfinite(value)) {
                farDates.put(column, FAR_DATES.get(value));
              } else if (value instanceof List<?> items
                  && items.stream().anyMatch(InfiniteDates::isInfinite)) {
                farDates.put(
                    column,
                    items.stream().filter(InfiniteDates::isInfinite).map(FAR_DATES::get).toList());
              }
            });
    return farDates;
  }

  private static boolean isInfinite(@Nullable Object value) {
    return "infinity".equals(value) || "-infinity".equals(value);
  }

  /** The property that copies the far dates to a field; none if the field has met no such date. */
  static Map<String, Object> propertyFor(String path, Field field) {
    // Elasticsearch would take a dotted name for a sub-field, from which it does not copy.
    if (field.type() != FieldType.DATE
        || !field.subFields().contains(FieldType.KEYWORD)
        || path.contains(".")) {
      return Map.of();
    }
    return Map.of(
        Mapping.OWN_FIELD + "." + MEMBER + "." + path,
        MappingUpdate.unindexed(Map.of("copy_to", path)));
  }
}
