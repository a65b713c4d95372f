package io.cdcsink.internal.migration;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the columns whose values a connector hides, so that no other reader gives them away. */
public final class MaskedColumns {
  private static final Pattern MASK = Pattern.compile("\\*+|[0-9a-f]{12,}");

  private MaskedColumns() {}

  /**
   * The columns that the first row's schema marks as masked or cut short. With no schema, those
   * that hold only asterisks or only what could be hashes.
   */
  public static Set<String> in(List<Row> rows) {
    Set<String> masked = new TreeSet<>();
    if (rows.get(0) instanceof JsonRow row && row.connectSchema() != null) {
      Columns.rowFields(row.connectSchema())
          .forEach(
              (name, field) -> {
                JsonSlice marks = requireNonNullElse(field.get("parameters"), JsonSlice.EMPTY);
                if (marks.has("masked") || marks.has("truncateLength")) {
                  masked.add(name);
                }
              });
      return masked;
    }
    for (String column : rows.get(0).columns()) {
      List<Object> values =
          rows.stream().flatMap(row -> Stream.ofNullable(row.get(column))).toList();
      if (!values.isEmpty()
          && values.stream().allMatch(v -> v instanceof String t && MASK.matcher(t).matches())) {
        masked.add(column);
      }
    }
    return masked;
  }
}
