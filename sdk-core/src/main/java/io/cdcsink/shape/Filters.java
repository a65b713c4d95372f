package io.cdcsink.shape;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.ColumnSetting;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Filters for {@code filter(...)}. They drop changes, so the copy keeps what it had. To keep only
 * the rows that match, use {@link Mappings#keepRows}. They are safe to share between threads and
 * pipelines.
 */
public final class Filters {
  private Filters() {}

  /** Changes to these tables, each given as "orders" or "public.orders". */
  public static Predicate<Change> tables(String... names) {
    return new TableFilter(List.of(names));
  }

  /** Changes of these kinds. */
  public static Predicate<Change> operations(Operation... operations) {
    return new OperationFilter(List.of(operations));
  }

  /** All but the updates that are known to leave these columns alone. */
  public static Predicate<Change> changed(String... columns) {
    return new ChangedFilter(new ColumnNames(ColumnSetting.CHANGED, List.of(columns)));
  }

  /** The new row's columns, less the columns that the old row shows to be the same. */
  public static List<String> changedColumns(Change change) {
    Row before = requireNonNullElse(change.before(), Row.empty());
    Row after = requireNonNullElse(change.after(), Row.empty());
    return after.columns().stream()
        .filter(
            column ->
                !before.has(column) || !Objects.equals(before.text(column), after.text(column)))
        .toList();
  }
}
