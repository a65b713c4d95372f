package io.cdcsink.postgres.internal.write;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.Sharing;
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
      SELECT FROM cdcsink.guards WHERE target = $1 AND coalesce(source, 0) = $3 AND (format > %d OR NOT %s)
      UNION ALL SELECT FROM (%3$s) floors WHERE id = $1 AND number = $3 AND NOT %2$s LIMIT 1
      """
          .formatted(
              OwnTables.FORMAT, Guards.comparable("version", "$2"), Guards.ALL_FLOORS.strip());

  private static final String RAISE_FLOOR =
      """
      UPDATE cdcsink.targets SET truncated_version = $2, truncated_micros = nullif($3, '')::bigint
      WHERE id = $1 AND (truncated_version IS NULL OR truncated_version < $2)
      """;

  private static final String RAISE_SHARED_FLOOR =
      """
      UPDATE cdcsink.targets
      SET floors = floors || jsonb_build_object($4::text, jsonb_build_array($2::text, nullif($3, '')::bigint))
      WHERE id = $1 AND coalesce(floors -> $4::text ->> 0, '') COLLATE "C" < $2
      """;

  /** The default collation gives way to that of the table's own key. */
  private static final String REMOVE_ROWS =
      """
      WITH gone AS (%s RETURNING coalesce(spelling, key) COLLATE "default" AS key)
      DELETE FROM %s t USING gone WHERE %s
      """;

  /** The truncated table's guards in a target. */
  private record OwnGuards(int target, int source, boolean isShared) {
    /** A shared target keeps tombstones, since the floor does not refuse other tables' changes. */
    String removal() {
      return (isShared
              ? "UPDATE cdcsink.guards SET deleted_at = coalesce(deleted_at, now()), truncated = true"
              : "DELETE FROM cdcsink.guards")
          + " WHERE target = $1 AND version <= $2 AND coalesce(source, 0) = $3 AND truncated IS NULL";
    }
  }

  private final Session session;
  private final Change truncate;
  private final Sharing sharing;
  private final String version;

  Truncation(Session session, Change truncate, Sharing sharing) {
    this.session = session;
    this.sharing = sharing;
    this.truncate = truncate;
    version = truncate.version().encode();
  }

  Mono<Void> of(TargetTable table) {
    return keyOf(table)
        .flatMap(key -> GuardMigration.run(session, table.name(), key))
        .then(apply(table.name(), guards -> removeRows(guards, table)));
  }

  Mono<Void> ofMissing(String target) {
    return session
        .query(NAME_TO_BE, row -> Sql.text(row, "name"), target)
        .flatMap(
            names ->
                apply(
                    names.get(0),
                    guards ->
                        session.execute(guards.removal(), guards.target, version, guards.source)));
  }

  private Mono<Void> apply(String name, Function<OwnGuards, Mono<Void>> remove) {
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
                        requireNotSwapped(session, id, name)
                            .then(ownGuards(id, name))
                            .flatMap(
                                guards ->
                                    refuseIncomparable(guards, name)
                                        .then(raiseFloor(guards))
                                        .then(remove.apply(guards)))))
        .onErrorMap(error -> explain(error, name));
  }

  /** A rebuild can give the name to another table while a truncate waits for its lock. */
  private static Mono<Void> requireNotSwapped(Session session, int id, String name) {
    return session
        .count("SELECT FROM cdcsink.targets WHERE id = $1 AND name = $2", id, name)
        .filter(found -> found == 0)
        .flatMap(
            none ->
                Mono.error(new UnavailableException("Table " + name + " has just been rebuilt")));
  }

  private Mono<OwnGuards> ownGuards(int id, String name) {
    Table table = truncate.table();
    return SourceTables.lock(session, name)
        .flatMap(sources -> sources.enter(session, name, table, sharing::isOnPurpose))
        .map(
            sources -> {
              String other = sources.confusedWith(table);
              if (other != null) {
                throw new SetupException(
                    "Table %s was truncated, but %s also has rows of %s. Remove the truncated rows by hand, and ignore truncates to go on. %s"
                        .formatted(table, name, other, SourceTables.renameAdvice(id)));
              }
              return new OwnGuards(
                  id, sources.numberOf(table).table(), !sources.shared().isEmpty());
            });
  }

  private Mono<Void> refuseIncomparable(OwnGuards guards, String name) {
    return session.refuseIfAny(
        () ->
            new SetupException(
                ("Cannot order the truncate of %s, at %s, against the guards of %s: they are of another"
                        + " version scheme or a newer format. Declare a new epoch, or upgrade cdcsink.")
                    .formatted(truncate.table(), truncate.version(), name)),
        INCOMPARABLE,
        guards.target,
        version,
        guards.source);
  }

  private Mono<Void> raiseFloor(OwnGuards guards) {
    String micros = Objects.toString(Guards.micros(truncate.sourceTime()), "");
    return guards.source == 0
        ? session.execute(RAISE_FLOOR, guards.target, version, micros)
        : session.execute(
            RAISE_SHARED_FLOOR, guards.target, version, micros, Integer.toString(guards.source));
  }

  private Mono<RowKey> keyOf(TargetTable table) {
    return GuardedTable.of(session, table).map(GuardedTable::key);
  }

  private Mono<Void> removeRows(OwnGuards guards, TargetTable table) {
    return keyOf(table)
        .flatMap(
            key ->
                session.execute(
                    REMOVE_ROWS.formatted(
                        guards.removal(), table.name(), key.matchesSpelling("gone.key")),
                    guards.target,
                    version,
                    guards.source));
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
