package io.cdcsink.postgres.internal.state;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import java.util.Set;
import reactor.core.publisher.Mono;

/** A target that we have written, with its guards under this id and this key. */
public record GuardedTable(int id, String name, RowKey key) {
  /** In pages, so that a refill which is cut short does not begin anew. */
  private static final String FORGET_MISSING =
      """
      WITH page AS (
        SELECT key FROM cdcsink.guards WHERE target = $1 AND key >= $2 ORDER BY key LIMIT 20000),
      gone AS (
        DELETE FROM cdcsink.guards g USING page
        WHERE g.target = $1 AND g.key = page.key AND g.deleted_at IS NULL AND NOT %s)
      SELECT max(key) AS last FROM page HAVING count(*) = 20000
      """;

  /** Empty if the table does not exist, or if we have never written to it. */
  public static Mono<GuardedTable> find(Session session, Catalog catalog, String target) {
    return catalog.find(session, target).flatMap(table -> of(session, table));
  }

  public static Mono<GuardedTable> of(Session session, TargetTable table) {
    return session
        .query(
            "SELECT id, key_columns FROM cdcsink.targets WHERE name = $1 AND key_columns <> '{}'",
            // Key columns that have been renamed since then are found as the primary key.
            row ->
                new GuardedTable(
                    Sql.integer(row, "id"),
                    table.name(),
                    table.keyFor(Set.copyOf(Sql.texts(row, "key_columns")))),
            table.name())
        .flatMap(rows -> Mono.justOrEmpty(rows.stream().findFirst()));
  }

  /** SQL for whether the guard {@code g} has its row. */
  public String hasRow() {
    return "EXISTS (SELECT FROM %s t WHERE %s)"
        .formatted(name, key.matchesSpelling("(coalesce(g.spelling, g.key) COLLATE \"default\")"));
  }

  /** Removes the guards of rows that are gone, which would refuse those rows' older changes. */
  public Mono<Void> forgetMissingRows(Session session) {
    return forgetFrom(session, "").expand(last -> forgetFrom(session, last)).then();
  }

  private Mono<String> forgetFrom(Session session, String first) {
    return session
        .transaction(
            Session.ROW_SETTINGS + Guards.lockTarget(id),
            () ->
                session.query(
                    FORGET_MISSING.formatted(hasRow()), row -> Sql.text(row, "last"), id, first))
        .flatMap(rows -> Mono.justOrEmpty(rows.stream().findFirst()));
  }
}
