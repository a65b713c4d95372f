package io.cdcsink.postgres.internal.read;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.row.SourceColumn;
import io.cdcsink.postgres.internal.state.GuardMigration;
import io.cdcsink.postgres.internal.state.GuardedTable;
import io.cdcsink.postgres.internal.state.SourceTables;
import io.cdcsink.postgres.internal.write.SchemaChanges;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Replacement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads back the table sink's rows and guards. A target is a table, named as SQL spells it. */
public final class PostgresCopy implements Copy {

  private static final Found NO_TABLE = new Found(null, null, List.of(), null, null);

  /** A table keeps its place in a shared target, since other tables' numbers rest on it. */
  private static final String CLEAR =
      """
      WITH target AS (
        UPDATE cdcsink.targets SET floors = floors - $3::text,
          truncated_version = CASE WHEN $3 > 0 THEN truncated_version END,
          truncated_micros = CASE WHEN $3 > 0 THEN truncated_micros END,
          carried = CASE shared WHEN '{}' THEN '{}' ELSE carried END,
          sources = CASE shared WHEN '{}' THEN array_remove(sources, $2::text) ELSE sources END
        WHERE name = $1 RETURNING id)
      DELETE FROM cdcsink.guards WHERE target = (SELECT id FROM target) AND coalesce(source, 0) = $3
      """;

  private final Database database;
  private final Router router;

  private final Function<String, Replacement> replacements;

  public PostgresCopy(
      Database database, Router router, Function<String, Replacement> replacements) {
    this.replacements = replacements;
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
        .flatMap(
            target ->
                SourceTables.of(session, target.table().name())
                    .flatMap(
                        sources ->
                            new Comparison(session, target, sources.numberOf(route.source()))
                                .of(changes)));
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return database
        .use(session -> scanOf(session, target).zipWhen(scan -> SourceTables.of(session, target)))
        .flatMapMany(found -> found.getT1().rows(found.getT2().hasOthersThan(tables)));
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    return database
        .use(session -> scanOf(session, target))
        .flatMap(scan -> scan.remove(entries))
        // The rows stay, and are reported as still there.
        .onErrorComplete(RetryLaterException.class);
  }

  private Mono<TableScan> scanOf(Session session, String target) {
    return router
        .catalog()
        .find(session, target)
        .flatMap(
            table ->
                GuardedTable.of(session, table)
                    .singleOptional()
                    .map(guarded -> new TableScan(database, table, guarded.orElse(null))));
  }

  @Override
  public Mono<List<Key>> keysOf(String target, Table table, List<Entry> entries) {
    SourceColumn source = router.sharing().sourceColumnOf(table);
    return database
        .use(session -> scanOf(session, target))
        .map(scan -> scan.keysOf(entries, source));
  }

  @Override
  public Replacement replacement(String template) {
    return replacements.apply(template);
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
                .flatMap(target -> clearGuards(session, target.name(), table)));
  }

  private static Mono<Void> clearGuards(Session session, String target, Table table) {
    return SourceTables.lock(session, target)
        .flatMap(
            sources ->
                session.execute(
                    CLEAR, target, SourceTables.nameOf(table), sources.numberOf(table).table()));
  }
}
