package io.cdcsink.postgres.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.row.CarriedColumns;
import io.cdcsink.postgres.internal.row.GuardKeys;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.Target;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.SourceNumber;
import io.cdcsink.postgres.internal.write.ErrorLocator;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.r2dbc.spi.Readable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * Compares changes with one table's rows in the server, so that each value has its column's type.
 */
record Comparison(Session session, Target target, SourceNumber source) {
  /** The floor comes as number 0. */
  private static final String GUARDS =
      """
      SELECT i.n::int, g.version, g.source_micros, g.deleted_at IS NOT NULL AS deleted, g.format::int
      FROM cdcsink.targets t, unnest($2::text[]) WITH ORDINALITY i (key, n),
        LATERAL (SELECT * FROM cdcsink.guards WHERE target = t.id AND key = i.key LIMIT 1) g
      WHERE t.name = $1
      UNION ALL SELECT 0, version, source_micros, true, 1 FROM (%s) floors WHERE name = $1 AND number = $3
      """
          .formatted(Guards.ALL_FLOORS);

  private record StoredRow(String id, List<String> differing) {}

  Mono<Map<Change, Copy.Found>> of(List<Change> changes) {
    List<RowWrite> writes = changes.stream().map(target::encode).toList();
    return GuardKeys.assign(session, writes)
        .flatMap(
            keyed ->
                CarriedColumns.clearing(session, keyed)
                    .map(shapes -> RowStatement.of(keyed, shapes))
                    .flatMapIterable(groups -> groups)
                    .concatMap(this::rowsOrBadValue)
                    .flatMapIterable(rows -> rows)
                    .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                    .flatMap(rows -> guards(keyed).map(guards -> combine(keyed, rows, guards))));
  }

  private Mono<List<Map.Entry<RowWrite, StoredRow>>> rowsOrBadValue(RowStatement group) {
    return session
        .transaction(Session.ROW_SETTINGS, () -> rows(group))
        .onErrorResume(
            SqlFailures::mayComeFromOneRow,
            error ->
                new ErrorLocator(session, error)
                    .badValue(List.of(group))
                    .<Throwable>map(refusal -> refusal)
                    .defaultIfEmpty(error)
                    .flatMap(Mono::error));
  }

  /** As text, which every type has, and after the column's own padding. */
  private Mono<List<Map.Entry<RowWrite, StoredRow>>> rows(RowStatement group) {
    List<Column> compared = group.deletes() ? List.of() : group.columns();
    String differing =
        compared.stream()
            .map(RowStatement::differs)
            .collect(joining(", ", "ARRAY[", "]::boolean[]"));
    return group.select(
        session,
        "SELECT i.n::int, %s AS id, %s AS differing FROM %s JOIN %s t ON %s"
            .formatted(
                TableScan.id(target.table()),
                differing,
                group.input(),
                target.table().name(),
                group.sameKey()),
        row -> storedRow(row, compared));
  }

  private StoredRow storedRow(Readable row, List<Column> compared) {
    Boolean[] differs = requireNonNull(row.get("differing", Boolean[].class));
    return new StoredRow(
        target.table().name() + " " + Sql.text(row, "id"),
        IntStream.range(0, differs.length)
            .filter(i -> differs[i])
            .mapToObj(i -> compared.get(i).name())
            .toList());
  }

  private Mono<Map<Integer, Guard>> guards(List<RowWrite> writes) {
    return session
        .query(
            GUARDS,
            row -> Map.entry(Sql.integer(row, "n"), Guards.readKnownFormat(row)),
            target.table().name(),
            writes.stream().map(RowWrite::guardKey).toArray(String[]::new),
            source.table())
        .flatMapIterable(found -> found)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue);
  }

  private Map<Change, Copy.Found> combine(
      List<RowWrite> writes, Map<RowWrite, StoredRow> rows, Map<Integer, Guard> guards) {
    Map<Change, Copy.Found> found = new HashMap<>();
    for (int i = 0; i < writes.size(); i++) {
      StoredRow row = rows.get(writes.get(i));
      found.put(
          writes.get(i).change(),
          new Copy.Found(
              target.table().name(),
              row == null ? null : row.id,
              row == null ? List.of() : row.differing,
              guards.get(i + 1),
              guards.get(0),
              writes.get(i).guardKey()));
    }
    return found;
  }
}
