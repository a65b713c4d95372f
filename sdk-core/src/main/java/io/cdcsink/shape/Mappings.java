package io.cdcsink.shape;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.internal.shape.Redacting;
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
 */
public final class Mappings {
  private Mappings() {}

  /** Applies the mapping to one table, given as "orders" or "public.orders", and to no other. */
  public static UnaryOperator<Change> forTable(String table, UnaryOperator<Change> mapping) {
    Predicate<Change> applies = Filters.tables(table);
    UnaryOperator<Change> limited = change -> applies.test(change) ? mapping.apply(change) : change;
    return mapping instanceof Redacting ? (Redacting) limited::apply : limited;
  }

  /** Keeps only these columns. */
  public static UnaryOperator<Change> select(String... columns) {
    List<String> kept = List.of(columns);
    return change -> {
      Change selected = change.mapColumns(row -> row.select(kept));
      return selected.isPartial() && selected.row().columns().containsAll(kept)
          ? selected.toBuilder().completeness(Completeness.WHOLE).build()
          : selected;
    };
  }

  /** Keeps all but these columns. */
  public static UnaryOperator<Change> drop(String... columns) {
    String[] dropped = columns.clone();
    return change -> change.mapColumns(row -> row.without(dropped));
  }

  /** Renames columns, all at once, from each key of {@code names} to its value. */
  public static UnaryOperator<Change> rename(Map<String, String> names) {
    Map<String, String> copy = Map.copyOf(names);
    return change -> change.mapColumns(row -> row.rename(copy));
  }

  /** Sets a column of the new row. Reading a column that a partial change lacks is an error. */
  public static UnaryOperator<Change> compute(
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
   * give equal tokens in every column and table, so joins still work. Null stays null. Dead letters
   * still hold the original bytes.
   *
   * @param secret at least 16 characters; whoever has it can test a guess against a token
   */
  public static UnaryOperator<Change> redact(String secret, String... columns) {
    return new Redaction(secret, List.of(columns));
  }
}
