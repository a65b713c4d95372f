package io.cdcsink.postgres.internal.state;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.FullNames;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Mono;

/**
 * The source tables that any process has written to a target, kept in cdcsink.targets. A guard does
 * not say whose row it is, so only a target's one source table may truncate it. That table is then
 * the first in the list, and the floor is its own.
 */
public final class SourceTables {
  private static final String ENTER =
      "UPDATE cdcsink.targets t SET sources = %s WHERE id = $1 RETURNING sources"
          .formatted(with("$2"));

  private SourceTables() {}

  /** SQL for the sources of {@code t}, with one more unless it is there. */
  public static String with(String name) {
    return "CASE WHEN %1$s = ANY (t.sources) THEN t.sources ELSE t.sources || %1$s::text END"
        .formatted(name);
  }

  public static String nameOf(Table table) {
    return table.toString().replace("\0", "\\0");
  }

  /** A trimmed envelope gives only the end of a table's name. */
  static boolean isSame(String stored, Table table) {
    return stored.isEmpty() || FullNames.same(stored, nameOf(table));
  }

  /** Refuses a table that is new to a target which another has written, in any run. */
  public static void refuseSecondSource(
      List<String> before, List<String> now, Table table, String target, int id) {
    if (before.stream().anyMatch(source -> isSame(source, table))) {
      return;
    }
    for (String source : now) {
      if (!isSame(source, table)) {
        throw new SetupException(
            ("Tables %s and %s would overwrite each other in %s. Give one of them another target. If"
                    + " these are one table that was renamed, run UPDATE cdcsink.targets SET sources = '{}' WHERE id = %d.")
                .formatted(source, table, target, id));
      }
    }
  }

  /**
   * The source tables that may write to the target: any table, if it has only ever been truncated.
   */
  public static Mono<List<String>> admitted(Session session, String target) {
    return session.query(
        "SELECT unnest(CASE key_columns WHEN '{}' THEN '{\"\"}' ELSE sources END) AS source FROM cdcsink.targets WHERE name = $1",
        row -> Sql.text(row, "source"),
        target);
  }

  /** Whether the target has a source that is none of these. */
  public static Mono<Boolean> hasOthers(Session session, String target, Set<Table> tables) {
    return session
        .query(
            "SELECT unnest(sources) AS source FROM cdcsink.targets WHERE name = $1",
            row -> Sql.text(row, "source"),
            target)
        .flatMapIterable(sources -> sources)
        .any(source -> tables.stream().noneMatch(table -> isSame(source, table)));
  }

  /** In a truncate's transaction, which then keeps other tables from being entered. */
  public static Mono<Void> requireOnly(Session session, int id, String target, Table truncated) {
    return session
        .query(ENTER, row -> Sql.texts(row, "sources"), id, nameOf(truncated))
        .flatMapIterable(rows -> rows.get(0))
        .filter(source -> !isSame(source, truncated))
        .next()
        .flatMap(
            other ->
                Mono.error(
                    new SetupException(
                        ("Table %s was truncated, but %s also has rows of %s. Remove the truncated rows by hand, and ignore truncates"
                                + " to go on. If these are one table that was renamed, run UPDATE cdcsink.targets SET sources = '{}' WHERE id = %d.")
                            .formatted(truncated, target, other, id))));
  }
}
