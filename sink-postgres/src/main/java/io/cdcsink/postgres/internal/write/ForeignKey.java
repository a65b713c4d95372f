package io.cdcsink.postgres.internal.write;

import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.r2dbc.postgresql.api.ErrorDetails;
import io.r2dbc.spi.Readable;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Finds with one query all the writes that a foreign key blocks. When a child's topic is ahead of
 * its parent's there are thousands, and halving the batch would take two transactions for each.
 */
record ForeignKey(
    String child, List<String> childColumns, String parent, List<String> parentColumns) {
  /** The server names a partition, where we write to its root. */
  private static final String FIND =
      """
      SELECT %s AS child, %s AS child_columns, %s AS parent, %s AS parent_columns
      FROM pg_constraint WHERE contype = 'f' AND conname = $3
        AND conrelid = to_regclass(quote_ident($1) || '.' || quote_ident($2))
      """
          .formatted(
              Catalog.nameOf("coalesce(pg_partition_root(conrelid), conrelid)"),
              Catalog.columnsOf("conrelid", "conkey"),
              Catalog.nameOf("coalesce(pg_partition_root(confrelid), confrelid)"),
              Catalog.columnsOf("confrelid", "confkey"));

  /** Empty if the blocked writes cannot be found, as when we may not read the other table. */
  static Mono<List<RowWrite>> blocked(
      Session session, ErrorDetails violation, List<RowStatement> groups) {
    Mono<List<RowWrite>> search =
        session
            .query(
                FIND,
                ForeignKey::read,
                violation.getSchemaName().orElse(""),
                violation.getTableName().orElse(""),
                violation.getConstraintName().orElse(""))
            .flatMapIterable(found -> found)
            .concatMap(
                key -> Flux.fromIterable(groups).concatMap(group -> key.blocked(session, group)))
            .flatMapIterable(writes -> writes)
            .collectList();
    return session
        .transaction(Session.ROW_SETTINGS + Session.SHORT_WAITS, () -> search)
        .onErrorReturn(
            error -> !(SqlFailures.classify(error) instanceof UnavailableException), List.of());
  }

  private static ForeignKey read(Readable row) {
    return new ForeignKey(
        Sql.text(row, "child"),
        Sql.texts(row, "child_columns"),
        Sql.text(row, "parent"),
        Sql.texts(row, "parent_columns"));
  }

  private Mono<List<RowWrite>> blocked(Session session, RowStatement group) {
    TargetTable table = group.table();
    if (table.name().equals(child) && group.sets(childColumns)) {
      String values = values(table, childColumns);
      // A row that is its own parent waits for no other row.
      String isOwnParent =
          child.equals(parent) && group.sets(parentColumns)
              ? "(%s) IS NOT DISTINCT FROM (%s)".formatted(values, values(table, parentColumns))
              : "false";
      return group.select(
          session,
          "SELECT i.n::int FROM %s WHERE num_nulls(%s) = 0 AND NOT (%s) AND NOT EXISTS (SELECT FROM %s p WHERE (%s) = (%s))"
              .formatted(
                  group.input(),
                  values,
                  isOwnParent,
                  parent,
                  Sql.columns("p", parentColumns),
                  values));
    }
    if (table.name().equals(parent) && group.deletes()) {
      return group.select(
          session,
          "SELECT i.n::int FROM %s, %s t WHERE %s AND EXISTS (SELECT FROM %s c WHERE (%s) = (%s))"
              .formatted(
                  group.input(),
                  parent,
                  group.sameKey(),
                  child,
                  Sql.columns("c", childColumns),
                  Sql.columns("t", parentColumns)));
    }
    return Mono.empty();
  }

  private static String values(TargetTable table, List<String> columns) {
    return table.named(columns).stream().map(RowStatement::value).collect(joining(", "));
  }
}
