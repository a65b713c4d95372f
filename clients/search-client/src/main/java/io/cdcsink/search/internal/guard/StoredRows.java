package io.cdcsink.search.internal.guard;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.internal.shared.SlicedRow;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A row as {@code _source} holds it: unchanged, except for values that the server would refuse. */
public final class StoredRows {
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

  // The longest number that Elasticsearch's JSON parser reads.
  private static final int MAX_NUMBER_LENGTH = 1000;
  private static final Pattern MANY_DIGITS = Pattern.compile("(?<!\\d)\\d{490}");

  private StoredRows() {}

  /** The change with each reserved or blank column name replaced. Its types stay. */
  public static Change withAllowedNames(Change change) {
    Row row = change.after();
    if (row == null
        || !(anyNeedsSuffix(columnsOf(row)) || anyNeedsSuffix(change.missingColumns()))) {
      return change;
    }
    return change.toBuilder()
        .after(
            row.rename(
                row.columns().stream().collect(toMap(Function.identity(), StoredRows::nameOf))),
            change.missingColumns().stream().map(StoredRows::nameOf).collect(toSet()))
        .completeness(change.completeness())
        .build();
  }

  private static Collection<String> columnsOf(Row row) {
    return row instanceof SlicedRow sliced ? sliced.shape().columns() : row.columns();
  }

  private static boolean anyNeedsSuffix(Collection<String> columns) {
    for (String column : columns) {
      if (needsSuffix(column)) {
        return true;
      }
    }
    return false;
  }

  public static String nameOf(String column) {
    return needsSuffix(column) ? column + SUFFIX : column;
  }

  /** Also true of a name that the suffix makes of another, so that no two columns meet. */
  private static boolean needsSuffix(String column) {
    return RESERVED.contains(column)
        || column.isBlank()
        || (column.endsWith(SUFFIX)
            && needsSuffix(column.substring(0, column.length() - SUFFIX.length())));
  }

  /** The row with each number that is too long for the server as text. */
  public static Row withAllowedNumbers(Row row) {
    if (!hasLongNumber(row.toMap())) {
      return row;
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(row.toMap());
    values.replaceAll((column, value) -> quoteLongNumbers(value));
    return Row.of(values);
  }

  /**
   * The JSON of {@link #withAllowedNumbers}. The row is decoded only if it may have such a number.
   */
  static byte[] toJson(Row row) {
    byte[] json = row.toJson();
    int digits = 0;
    for (int i = 0; json.length > MAX_NUMBER_LENGTH && i < json.length; i++) {
      digits = (json[i] >= '0' && json[i] <= '9') || json[i] == '.' ? digits + 1 : 0;
      if (digits > MAX_NUMBER_LENGTH / 2) {
        return withAllowedNumbers(row).toJson();
      }
    }
    return json;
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
}
