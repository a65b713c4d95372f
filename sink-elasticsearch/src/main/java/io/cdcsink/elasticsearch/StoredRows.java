package io.cdcsink.elasticsearch;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A row as {@code _source} holds it: as it came, but for what Elasticsearch would refuse. */
final class StoredRows {
  private static final String SUFFIX = "_column";
  private static final Set<String> RESERVED =
      Set.of(
          StoredGuards.FIELD,
          "__soft_deletes",
          "_data_stream_timestamp",
          "_doc_count",
          "_feature",
          "_field_names",
          "_id",
          "_ignored",
          "_ignored_source",
          "_index",
          "_index_mode",
          "_inference_fields",
          "_nested_path",
          "_primary_term",
          "_recovery_source",
          "_recovery_source_size",
          "_routing",
          "_seq_no",
          "_source",
          "_tier",
          "_tombstone",
          "_version");

  // Of Elasticsearch's JSON parser.
  private static final int MAX_NUMBER_LENGTH = 1000;
  private static final Pattern MANY_DIGITS = Pattern.compile("(?<!\\d)\\d{490}");

  private StoredRows() {}

  /** The change with each reserved or blank column name replaced. Its types stay. */
  static Change withAllowedNames(Change change) {
    Row row = change.after();
    if (row == null
        || (row.columns().stream().noneMatch(StoredRows::needsSuffix)
            && change.missingColumns().stream().noneMatch(StoredRows::needsSuffix))) {
      return change;
    }
    return with(
        change,
        row.rename(row.columns().stream().collect(toMap(Function.identity(), StoredRows::nameOf))),
        change.missingColumns().stream().map(StoredRows::nameOf).collect(toSet()));
  }

  static String nameOf(String column) {
    return needsSuffix(column) ? column + SUFFIX : column;
  }

  /** Also true of a name that the suffix makes of another, so that no two columns meet. */
  private static boolean needsSuffix(String column) {
    return RESERVED.contains(column)
        || column.isBlank()
        || (column.endsWith(SUFFIX)
            && needsSuffix(column.substring(0, column.length() - SUFFIX.length())));
  }

  /** The change with each number that is too long for Elasticsearch as text. */
  static Change withAllowedNumbers(Change change) {
    Row row = change.after();
    if (row == null || !hasLongNumber(row.toMap())) {
      return change;
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.replaceAll((column, value) -> quoteLongNumbers(value));
    return with(change, Row.of(values), change.missingColumns());
  }

  private static boolean hasLongNumber(@Nullable Object value) {
    if (value instanceof Json json) {
      return json.text().length() > MAX_NUMBER_LENGTH && MANY_DIGITS.matcher(json.text()).find();
    } else if (value instanceof Map<?, ?> object) {
      return object.values().stream().anyMatch(StoredRows::hasLongNumber);
    } else if (value instanceof List<?> items) {
      return items.stream().anyMatch(StoredRows::hasLongNumber);
    }
    BigDecimal number =
        value instanceof BigInteger whole
            ? new BigDecimal(whole)
            : value instanceof BigDecimal decimal ? decimal : null;
    return number != null
        && Math.max(number.precision(), number.scale()) > MAX_NUMBER_LENGTH / 2
        && Json.of(number).text().length() > MAX_NUMBER_LENGTH;
  }

  private static @Nullable Object quoteLongNumbers(@Nullable Object value) {
    if (!hasLongNumber(value)) {
      return value;
    } else if (value instanceof Json json) {
      return quoteLongNumbers(json.value());
    } else if (value instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> members = new LinkedHashMap<>(object);
      members.replaceAll((name, member) -> quoteLongNumbers(member));
      return members;
    }
    return value instanceof List<?> items
        ? items.stream().map(StoredRows::quoteLongNumbers).toList()
        : Json.of(value).text();
  }

  /**
   * The row that a partial change leaves. If it names the columns that it lacks and the stored row
   * has them all, then any other stored column has been dropped at the source.
   */
  static Row merged(Change partial, Row stored) {
    Set<String> missing = partial.missingColumns();
    if (missing.isEmpty() || !stored.columns().containsAll(missing)) {
      return partial.row().mergedOver(stored);
    }
    List<String> kept =
        stored.columns().stream()
            .filter(column -> missing.contains(column) || partial.row().has(column))
            .toList();
    return partial.row().mergedOver(stored.select(kept));
  }

  private static Change with(Change change, Row row, Set<String> missingColumns) {
    return change.toBuilder()
        .after(row, missingColumns)
        .completeness(change.completeness())
        .build();
  }
}
