package io.cdcsink.postgres.internal.read;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.SourceColumn;
import io.cdcsink.postgres.internal.state.CanonicalKeys;
import io.cdcsink.postgres.internal.state.GuardedTable;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.sink.Copy;
import io.r2dbc.spi.Readable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Lists all of a table's rows with their guards, and removes some.
 *
 * @param guarded null if we have never written to the table
 */
record TableScan(Database database, TargetTable table, @Nullable GuardedTable guarded) {
  private static final int ROWS_PER_PAGE = 5_000;

  /** Where a row version lies, and the transaction that made it. */
  private static final String REVISION = "concat_ws(' ', t.ctid, t.tableoid, t.xmin)";

  /** Parts an entry's revision into the row's own and its guard's key. */
  private static final String SEPARATOR = "|";

  private static final String GUARDS =
      """
      SELECT i.key, g.version, g.source_micros, g.deleted_at IS NOT NULL AS deleted, g.format::int
      FROM unnest($2::text[]) i (key),
        LATERAL (SELECT * FROM cdcsink.guards WHERE target = $1 AND key = i.key LIMIT 1) g
      """;

  private static final String REMOVE =
      """
      WITH gone AS (
        DELETE FROM %1$s t WHERE t.ctid = ANY ($1::text[]::tid[]) AND %2$s = ANY ($2::text[])
        RETURNING %2$s AS revision)
      UPDATE cdcsink.guards g
      SET version = i.version, source_micros = nullif(i.micros, '')::bigint, deleted_at = now()
      FROM unnest($2::text[], $3::text[], $4::text[], $5::text[]) i (revision, key, version, micros)
        JOIN gone USING (revision)
      WHERE g.target = %3$d AND g.key = i.key AND g.version <= i.version
      """;

  /**
   * A row of a scan.
   *
   * @param after its key's values, to go on after
   * @param spelling of the key by which its guard goes; empty if it can have no guard
   */
  private record Scanned(String id, String revision, List<String> after, String spelling) {}

  /** SQL for a row's id: its values in the table's first key. */
  static String id(TargetTable table) {
    return "ROW(%s)::text".formatted(Sql.columns("t", table.keys().get(0).columns()));
  }

  /** {@code shared} says that another source table writes to the table too. */
  Flux<Copy.Entry> rows(boolean shared) {
    return page(List.of())
        .expand(
            rows ->
                rows.size() < ROWS_PER_PAGE ? Mono.empty() : page(rows.get(rows.size() - 1).after))
        .concatMap(rows -> database.use(session -> withGuards(session, rows, shared)), 1)
        .concatMapIterable(entries -> entries, 1);
  }

  /** By key, so that no transaction stays open for the whole scan. */
  private Mono<List<Scanned>> page(List<String> after) {
    List<Column> key = table.named(table.keys().get(0).columns());
    String columns = Sql.columns("t", table.keys().get(0).columns());
    String sql =
        "SELECT %s AS id, %s AS revision, %s AS key, %s AS guarded FROM %s t WHERE (%s) IS NOT NULL %s ORDER BY %6$s LIMIT %d"
            .formatted(
                id(table),
                REVISION,
                texts(key),
                texts(guarded == null ? key : guarded.key().columns()),
                table.name(),
                columns,
                after.isEmpty()
                    ? ""
                    : IntStream.range(0, key.size())
                        .mapToObj(i -> "$" + (i + 1) + "::text" + key.get(i).exactCast())
                        .collect(joining(", ", "AND (" + columns + ") > (", ")")),
                ROWS_PER_PAGE);
    return database.transact(
        Session.ROW_SETTINGS, session -> session.query(sql, this::scanned, after.toArray()));
  }

  private static String texts(List<Column> columns) {
    return columns.stream()
        .map(column -> "coalesce(t." + column.quoted() + "::text, '')")
        .collect(joining(", ", "ARRAY[", "]"));
  }

  private Scanned scanned(Readable row) {
    return new Scanned(
        table.name() + " " + Sql.text(row, "id"),
        Sql.text(row, "revision"),
        Sql.texts(row, "key"),
        guarded == null ? "" : guarded.key().join(Sql.texts(row, "guarded")::get));
  }

  private Mono<List<Copy.Entry>> withGuards(Session session, List<Scanned> rows, boolean shared) {
    if (guarded == null) {
      return Mono.just(
          rows.stream()
              .map(row -> new Copy.Entry(row.id, row.revision + SEPARATOR, shared))
              .toList());
    }
    int target = guarded.id();
    return CanonicalKeys.of(session, guarded.key(), rows.stream().map(Scanned::spelling).toList())
        .flatMap(
            keys ->
                session
                    .query(
                        GUARDS,
                        row -> Map.entry(Sql.text(row, "key"), Guards.readKnownFormat(row)),
                        target,
                        rows.stream().map(row -> keys.apply(row.spelling)).toArray(String[]::new))
                    .flatMapIterable(found -> found)
                    .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                    .map(
                        guards ->
                            rows.stream()
                                .map(
                                    row -> {
                                      String key = keys.apply(row.spelling);
                                      return new Copy.Entry(
                                          row.id,
                                          row.revision + SEPARATOR + key,
                                          shared,
                                          guards.get(key));
                                    })
                                .toList()));
  }

  /** By the target's own columns, without the column that the sink fills in itself. */
  List<Key> keysOf(List<Copy.Entry> entries, @Nullable SourceColumn source) {
    if (guarded == null) {
      return List.of();
    }
    List<Column> columns = guarded.key().columns();
    List<Key> keys = new ArrayList<>();
    for (Copy.Entry entry : entries) {
      List<String> texts =
          guarded.key().split(entry.revision().substring(entry.revision().indexOf(SEPARATOR) + 1));
      Map<String, Object> values = new LinkedHashMap<>();
      for (int i = 0; i < Math.min(columns.size(), texts.size()); i++) {
        if (source == null || !source.name().equalsIgnoreCase(columns.get(i).name())) {
          values.put(columns.get(i).name(), texts.get(i));
        }
      }
      keys.add(Key.of(Row.of(values)));
    }
    return keys;
  }

  /** The target's writers wait meanwhile, since they lock guards and rows in the other order. */
  Mono<Void> remove(List<Copy.Entry> entries) {
    Function<Function<Copy.Entry, String>, String[]> each =
        text -> entries.stream().map(text).toArray(String[]::new);
    return database.transact(
        guarded == null ? "" : Guards.lockTarget(guarded.id()),
        session ->
            session.execute(
                REMOVE.formatted(table.name(), REVISION, guarded == null ? -1 : guarded.id()),
                each.apply(entry -> entry.revision().substring(0, entry.revision().indexOf(' '))),
                each.apply(
                    entry -> entry.revision().substring(0, entry.revision().indexOf(SEPARATOR))),
                each.apply(
                    entry -> entry.revision().substring(entry.revision().indexOf(SEPARATOR) + 1)),
                each.apply(entry -> entry.guard() == null ? "" : entry.guard().version().encode()),
                each.apply(
                    entry ->
                        entry.guard() == null
                            ? ""
                            : Objects.toString(Guards.micros(entry.guard().sourceTime()), ""))));
  }
}
