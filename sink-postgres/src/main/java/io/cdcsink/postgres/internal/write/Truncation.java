package io.cdcsink.postgres.internal.write;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.state.GuardMigration;
import io.cdcsink.postgres.internal.state.GuardedTable;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.OwnTables;
import io.cdcsink.postgres.internal.state.SourceTables;
import io.r2dbc.postgresql.api.ErrorDetails;
import java.util.Objects;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * Applies a truncate as a floor: removes the older rows that we wrote, and refuses older changes.
 */
final class Truncation {
  /** A table that is yet to be created gets its floor under the name that it will have. */
  private static final String NAME_TO_BE =
      """
      SELECT concat_ws('.', quote_ident(coalesce(parts[cardinality(parts) - 1], current_schema())),
        quote_ident(parts[cardinality(parts)])) AS name
      FROM parse_ident($1) parts
      """;

  private static final String REGISTER =
      """
      INSERT INTO cdcsink.targets (name) VALUES ($1)
      ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id
      """;

  private static final String INCOMPARABLE =
      """
      SELECT FROM cdcsink.guards WHERE target = $1 AND (format > %d OR NOT %s)
      UNION ALL SELECT FROM cdcsink.targets WHERE id = $1 AND NOT %s LIMIT 1
      """
          .formatted(
              OwnTables.FORMAT,
              Guards.comparable("version", "$2"),
              Guards.comparable("truncated_version", "$2"));

  private static final String RAISE_FLOOR =
      """
      UPDATE cdcsink.targets SET truncated_version = $2, truncated_micros = nullif($3, '')::bigint
      WHERE id = $1 AND (truncated_version IS NULL OR truncated_version < $2)
      """;

  private static final String REMOVE_GUARDS =
      "DELETE FROM cdcsink.guards WHERE target = $1 AND version <= $2";

  /** The default collation gives way to that of the table's own key. */
  private static final String REMOVED_KEYS =
      "WITH gone AS ("
          + REMOVE_GUARDS
          + " RETURNING coalesce(spelling, key) COLLATE \"default\" AS key) ";

  private final Session session;
  private final Change truncate;
  private final String version;

  Truncation(Session session, Change truncate) {
    this.session = session;
    this.truncate = truncate;
    version = truncate.version().encode();
  }

  Mono<Void> of(TargetTable table) {
    return keyOf(table)
        .flatMap(key -> GuardMigration.run(session, table.name(), key))
        .then(apply(table.name(), id -> removeRows(id, table)));
  }

  Mono<Void> ofMissing(String target) {
    return session
        .query(NAME_TO_BE, row -> Sql.text(row, "name"), target)
        .flatMap(names -> apply(names.get(0), id -> session.execute(REMOVE_GUARDS, id, version)));
  }

  private Mono<Void> apply(String name, Function<Integer, Mono<Void>> remove) {
    return session
        .transaction("", () -> session.query(REGISTER, row -> Sql.integer(row, "id"), name))
        .map(ids -> ids.get(0))
        .flatMap(
            id ->
                session.transaction(
                    Session.ROW_SETTINGS
                        + "SET LOCAL statement_timeout = 0;"
                        + Guards.lockTarget(id),
                    () ->
                        SourceTables.requireOnly(session, id, name, truncate.table())
                            .then(refuseIncomparable(id, name))
                            .then(raiseFloor(id))
                            .then(remove.apply(id))))
        .onErrorMap(error -> explain(error, name));
  }

  private Mono<Void> refuseIncomparable(int id, String name) {
    return session.refuseIfAny(
        () ->
            new SetupException(
                ("Cannot order the truncate of %s, at %s, against the guards of %s: they are of another"
                        + " version scheme or a newer format. Declare a new epoch, or upgrade cdcsink.")
                    .formatted(truncate.table(), truncate.version(), name)),
        INCOMPARABLE,
        id,
        version);
  }

  private Mono<Void> raiseFloor(int id) {
    return session.execute(
        RAISE_FLOOR, id, version, Objects.toString(Guards.micros(truncate.sourceTime()), ""));
  }

  private Mono<RowKey> keyOf(TargetTable table) {
    return GuardedTable.of(session, table).map(GuardedTable::key);
  }

  private Mono<Void> removeRows(int id, TargetTable table) {
    return keyOf(table)
        .flatMap(
            key ->
                session.execute(
                    REMOVED_KEYS
                        + "DELETE FROM %s t USING gone WHERE %s"
                            .formatted(table.name(), key.matchesSpelling("gone.key")),
                    id,
                    version));
  }

  /** Waiting is no use, since the children's own truncate is queued behind this one. */
  private Throwable explain(Throwable error, String name) {
    ErrorDetails details = SqlFailures.details(error);
    if (details == null || !details.getCode().equals(SqlFailures.FOREIGN_KEY)) {
      return error;
    }
    return new SetupException(
        ("Table %s was truncated, but rows of %s still reference %s through %s. Remove those rows or"
                + " drop the constraint, and start again.")
            .formatted(
                truncate.table(),
                details.getTableName().orElse("another table"),
                name,
                details.getConstraintName().orElse("a foreign key")));
  }
}
