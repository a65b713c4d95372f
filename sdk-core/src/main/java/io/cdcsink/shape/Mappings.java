package io.cdcsink.shape;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Described;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.internal.names.ColumnNames;
import io.cdcsink.internal.names.ColumnSetting;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.internal.shared.Published;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Mappings for {@code map(...)}. Each applies to every table unless wrapped in {@link #forTable}.
 * They are safe to share between threads and pipelines.
 *
 * <p>A table or column name that the stream shows to be wrong stops the pipeline. A name with a
 * question mark at its end, such as "phone?", may be absent and is not checked.
 */
public final class Mappings {
  private Mappings() {}

  /** Applies the mapping to one table, given as "orders" or "public.orders", and to no other. */
  public static UnaryOperator<Change> forTable(String table, UnaryOperator<Change> mapping) {
    return new ForTable(new TableFilter(List.of(table)), mapping);
  }

  /** Keeps only these columns. */
  public static UnaryOperator<Change> select(String... columns) {
    return new Selection(new ColumnNames(ColumnSetting.SELECT, List.of(columns)));
  }

  /** Keeps all but these columns. */
  public static UnaryOperator<Change> drop(String... columns) {
    return new Dropping(new ColumnNames(ColumnSetting.DROP, List.of(columns)));
  }

  /** Renames columns, all at once, from each key of {@code names} to its value. */
  public static UnaryOperator<Change> rename(Map<String, String> names) {
    return Renaming.of(names);
  }

  /** Sets a column of the new row. Reading a column that a partial change lacks is an error. */
  public static UnaryOperator<Change> compute(
      String column, Function<Row, @Nullable Object> value) {
    UnaryOperator<Change> computing = computing(column, value);
    return new RowFunction(
        table -> new Rule("compute", column + " = " + Described.of(value, table), column),
        change -> notingOldValue(column, computing.apply(change)));
  }

  /** A computed column may mask a value, which the old row still has. */
  private static Change notingOldValue(String column, Change change) {
    Row before = change.before();
    return before != null && before.has(column) ? Published.withUnshapedBefore(change) : change;
  }

  private static UnaryOperator<Change> computing(
      String column, Function<Row, @Nullable Object> value) {
    return change -> {
      if (change.after() == null) {
        return change;
      }
      Row computed = change.row().with(column, value.apply(StrictRow.after(change)));
      Set<String> missing = new HashSet<>(change.missingColumns());
      if (missing.isEmpty()) {
        return change.toBuilder().after(computed).build();
      }
      missing.remove(column);
      return change.toBuilder().after(computed, missing).build();
    };
  }

  /**
   * Keeps the copy to the rows that match: a row that stops matching is deleted from it. Reading a
   * column that a partial change lacks is an error.
   */
  public static UnaryOperator<Change> keepRows(Predicate<Row> matches) {
    UnaryOperator<Change> keeping = keeping(matches);
    return new RowFunction(
        table -> new Rule("keepRows", Described.of(matches, table)),
        change -> Published.withUnshapedBefore(keeping.apply(change)));
  }

  private static UnaryOperator<Change> keeping(Predicate<Row> matches) {
    return change ->
        change.after() == null || matches.test(StrictRow.after(change))
            ? change
            : change.toBuilder()
                .operation(Operation.DELETE)
                .before(requireNonNullElse(change.before(), change.row()))
                .build();
  }

  /**
   * Replaces these columns, in the old and the new row, by tokens. Under one secret, equal values
   * give equal tokens in every column and table, so joins still work. Null stays null. The queue of
   * dead letters still holds the original bytes.
   *
   * @param secret at least 16 characters; whoever has it can test a guess against a token
   */
  public static UnaryOperator<Change> redact(String secret, String... columns) {
    return new Redaction(secret, new ColumnNames(ColumnSetting.REDACT, List.of(columns)));
  }
}
