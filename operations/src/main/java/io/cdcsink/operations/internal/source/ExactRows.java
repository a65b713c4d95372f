package io.cdcsink.operations.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.source.database.RowPage;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows as they were at their very version, which are safe to write beside a stream that lags.
 *
 * <p>A page's rows can show changes above the page's version. The stream would apply the first of
 * those over such a row, and the row would go back for a while. But a row that is the same in two
 * reads did not change between them, so it is exact at a version that was taken between them.
 *
 * @param exact deletes first
 * @param changing the rows that may show a change above their version, as they were last read
 * @param page the read that gave their version
 */
public record ExactRows(List<Change> exact, List<Change> changing, RowPage page) {
  /** A table's next page. */
  public static ExactRows read(SourceSession session, SourceTable table, @Nullable String cursor) {
    RowPage first = session.read(table, cursor);
    if (isExact(first)) {
      return new ExactRows(first.rows(), List.of(), first);
    }
    RowPage second = session.readAgain(table, cursor);
    // While a writer's transaction is open, a page keeps the version of the page before it.
    boolean hasOwnVersion = second.time().isAfter(first.time());
    return hasOwnVersion
        ? compare(first.rows(), second.rows(), second)
        : new ExactRows(List.of(), second.rows(), second);
  }

  /** The rows that have these keys, and a delete for each key that has no row. */
  static ExactRows lookUp(SourceTable table, Collection<Key> keys) {
    SourceTable.Found first = table.lookUp(keys);
    SourceTable.Found second = isExact(first.page()) ? first : table.lookUp(keys);
    return compare(changesOf(first), changesOf(second), second.page());
  }

  /** No row shows a change above the version. */
  private static boolean isExact(RowPage page) {
    return page.version().equals(page.readUpTo());
  }

  public static List<Change> changesOf(SourceTable.Found found) {
    return Stream.concat(found.deletes().stream(), found.page().rows().stream()).toList();
  }

  private static ExactRows compare(List<Change> first, List<Change> second, RowPage page) {
    Map<Key, Change> before = new HashMap<>();
    first.forEach(change -> before.put(change.key(), change));
    Map<Boolean, List<Change>> bySameness =
        second.stream()
            .collect(
                Collectors.partitioningBy(change -> haveSameRow(change, before.get(change.key()))));
    return new ExactRows(
        requireNonNull(bySameness.get(true)), requireNonNull(bySameness.get(false)), page);
  }

  public static boolean haveSameRow(Change one, @Nullable Change other) {
    return other != null
        && one.operation() == other.operation()
        && (one.after() == null || Arrays.equals(one.row().toJson(), other.row().toJson()));
  }

  public static Set<String> sameColumns(Row one, Row other) {
    return one.columns().stream()
        .filter(
            column -> other.has(column) && Objects.deepEquals(one.get(column), other.get(column)))
        .collect(toSet());
  }
}
