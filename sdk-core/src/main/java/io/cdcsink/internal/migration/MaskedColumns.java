package io.cdcsink.internal.migration;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.internal.decode.record.JsonRow;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the columns whose values a connector hides, so that no other reader gives them away. */
public final class MaskedColumns {
  private static final Pattern MASK = Pattern.compile("\\**|[0-9a-f]{12,}");

  private MaskedColumns() {}

  /**
   * The columns that the first change's schema marks as masked or cut short. With no schema, those
   * whose first value could be a mask or a hash, or that have no value to go by.
   *
   * @param changes newest first, each with a row
   */
  public static Set<String> in(List<Change> changes) {
    Row newest = changes.get(0).row();
    Set<String> masked = new TreeSet<>();
    if (newest instanceof JsonRow row && row.connectSchema() != null) {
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
    for (String column : newest.columns()) {
      if (changes.stream()
          .filter(change -> hasValue(change, column))
          .findFirst()
          .map(change -> change.row().get(column) instanceof String text && couldBeMask(text))
          .orElse(newest.schema().isConnectWithoutSchema())) {
        masked.add(column);
      }
    }
    return masked;
  }

  /**
   * Null and empty text look the same under a hash or a mask of no characters. A column that the
   * change lacks has a value: a mask would have replaced the connector's placeholder too.
   */
  public static boolean hasValue(Change change, String column) {
    Object value = change.row().get(column);
    return value == null ? change.missingColumns().contains(column) : !value.equals("");
  }

  /** Whether a record's cell proves that the connector neither masks nor hashes its column. */
  static boolean isPlain(@Nullable JsonSlice cell) {
    return cell != null && !(cell.isString() && couldBeMask(cell.text()));
  }

  private static boolean couldBeMask(String text) {
    return MASK.matcher(text).matches();
  }
}
