package io.cdcsink.postgres.internal.read;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.state.GuardMigration;
import io.cdcsink.postgres.internal.state.SourceTables;
import io.cdcsink.postgres.internal.write.SchemaChanges;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads back the table sink's rows and guards. A target is a table, named as SQL spells it. */
public final class PostgresCopy implements Copy {
  private static final int ROWS_PER_PAGE = 5_000;
  private static final Found NO_TABLE = new Found(null, null, List.of(), null, null);

  /** Where a row version lies, and the transaction that made it. */
  private static final String REVISION = "concat_ws(' ', t.ctid, t.tableoid, t.xmin)";

  private static final String CLEAR =
      """
      WITH target AS (
        UPDATE cdcsink.targets
        SET truncated_version = NULL, truncated_micros = NULL, carried = '{}',
          sources = array_remove(sources, $2::text)
        WHERE name = $1 RETURNING id)
      DELETE FROM cdcsink.guards WHERE target = (SELECT id FROM target)
      """;

  private final Database database;
  private final Router router;

  /** A row of a scan, with its key's values to go on after. */
  private record Scanned(Entry entry, List<String> key) {}

  public PostgresCopy(Database database, Router router) {
    this.database = database;
    this.router = router;
  }

  @Override
  public Mono<List<Found>> read(Batch batch) {
    Map<Change, Found> found = new ConcurrentHashMap<>();
    return database
        .use(
            session ->
                Flux.fromIterable(router.group(batch.changes()).entrySet())
                    .concatMap(route -> read(session, route.getKey(), route.getValue()))
                    .doOnNext(found::putAll)
                    .then())
        .then(
            Mono.fromSupplier(
                () ->
                    batch.changes().stream()
                        .map(change -> found.getOrDefault(change, NO_TABLE))
                        .toList()));
  }

  private Mono<Map<Change, Found>> read(Session session, Router.Route route, List<Change> changes) {
    return router
        .lookUp(session, route)
        .delayUntil(target -> GuardMigration.run(session, target.table().name(), target.key()))
        .flatMap(target -> new Comparison(session, target).of(changes));
  }

  /** SQL for a row's id: its table, and its values in the table's first key. */
  static String id(TargetTable table) {
    return "ROW(%s)::text".formatted(Sql.columns("t", table.keys().get(0).columns()));
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return database
        .use(session -> SourceTables.hasOthers(session, target, tables))
        .flatMapMany(shared -> scan(target, shared));
  }

  private Flux<Entry> scan(String target, boolean shared) {
    return database
        .use(session -> router.catalog().find(session, target))
        .flatMapMany(
            table ->
                page(table, shared, List.of())
                    .expand(
                        rows ->
                            rows.size() < ROWS_PER_PAGE
                                ? Mono.empty()
                                : page(table, shared, rows.get(rows.size() - 1).key)))
        .concatMapIterable(rows -> rows, 1)
        .map(Scanned::entry);
  }

  /** By key, so that no transaction stays open for the whole scan. */
  private Mono<List<Scanned>> page(TargetTable table, boolean shared, List<String> after) {
    List<Column> key = table.named(table.keys().get(0).columns());
    String columns = Sql.columns("t", table.keys().get(0).columns());
    String sql =
        "SELECT %s AS id, %s AS revision, ARRAY[%s] AS key FROM %s t WHERE (%s) IS NOT NULL %s ORDER BY %5$s LIMIT %d"
            .formatted(
                id(table),
                REVISION,
                key.stream()
                    .map(column -> "t." + column.quoted() + "::text")
                    .collect(joining(", ")),
                table.name(),
                columns,
                after.isEmpty()
                    ? ""
                    : IntStream.range(0, key.size())
                        .mapToObj(i -> "$" + (i + 1) + "::text" + key.get(i).exactCast())
                        .collect(joining(", ", "AND (" + columns + ") > (", ")")),
                ROWS_PER_PAGE);
    return database.transact(
        Session.ROW_SETTINGS,
        session ->
            session.query(
                sql,
                row ->
                    new Scanned(
                        new Entry(
                            table.name() + " " + Sql.text(row, "id"),
                            Sql.text(row, "revision"),
                            shared),
                        Sql.texts(row, "key")),
                after.toArray()));
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    String[] revisions = entries.stream().map(Entry::revision).toArray(String[]::new);
    String[] places =
        Stream.of(revisions)
            .map(revision -> revision.substring(0, revision.indexOf(' ')))
            .toArray(String[]::new);
    return database
        .transact(
            "",
            session ->
                router
                    .catalog()
                    .find(session, target)
                    .flatMap(
                        table ->
                            session.execute(
                                "DELETE FROM %s t WHERE t.ctid = ANY ($1::text[]::tid[]) AND %s = ANY ($2::text[])"
                                    .formatted(table.name(), REVISION),
                                places,
                                revisions)))
        // The rows stay, and are reported as still there.
        .onErrorComplete(RetryLaterException.class);
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return database.transact(
        "SET LOCAL statement_timeout = 0;",
        session ->
            router
                .catalog()
                .find(session, router.names().only(table))
                .switchIfEmpty(
                    Mono.error(() -> SchemaChanges.missingTable(router.names().only(table), table)))
                .flatMap(
                    target -> session.execute(CLEAR, target.name(), SourceTables.nameOf(table))));
  }
}
