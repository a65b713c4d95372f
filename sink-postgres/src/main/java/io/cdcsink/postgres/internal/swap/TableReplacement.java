package io.cdcsink.postgres.internal.swap;

import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.SourceTables;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Replacement;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** New tables, which take the live tables' names and guards in one transaction. */
public record TableReplacement(Database database, Router live, Sink sink, Router next)
    implements Replacement {
  private static final String NO_TIME_LIMITS =
      "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;";
  private static final int PAGE = 10_000;

  private static final String FORGET =
      """
      WITH gone AS (DELETE FROM cdcsink.targets WHERE name = $1 RETURNING id)
      DELETE FROM cdcsink.guards WHERE target = (SELECT id FROM gone)
      """;

  private static final String BEHIND =
      """
      SELECT o.key, coalesce(o.spelling, o.key) AS spelling, o.version, o.source_micros,
        o.deleted_at IS NOT NULL AS deleted, o.format::int
      FROM cdcsink.guards o LEFT JOIN cdcsink.guards n
        ON n.target = (SELECT id FROM cdcsink.targets WHERE name = $2) AND n.key = o.key
      WHERE o.target = (SELECT id FROM cdcsink.targets WHERE name = $1) AND o.key > $3
        AND coalesce(o.source, 0) = $4
        AND CASE WHEN o.deleted_at IS NULL THEN n.key IS NULL OR n.version < o.version
                 ELSE n.deleted_at IS NULL AND n.version < o.version END
      ORDER BY o.key LIMIT %d
      """
          .formatted(PAGE);

  /** Tables that share the live table keep their numbers, so its tombstones mean the same. */
  private static final String REGISTER_LIKE =
      """
      INSERT INTO cdcsink.targets (name, format, sources, shared, key_columns, key_form, retention,
        truncated_version, truncated_micros, floors)
      SELECT $2, format, sources, shared, key_columns, key_form, retention,
        truncated_version, truncated_micros, floors
      FROM cdcsink.targets WHERE name = $1
      """;

  private static final String CARRY_TOMBSTONES =
      """
      INSERT INTO cdcsink.guards (target, key, version, source_micros, deleted_at, format, spelling, source, log, truncated)
      SELECT n.id, key, version, source_micros, deleted_at, g.format, spelling, source, log, truncated
      FROM cdcsink.guards g, cdcsink.targets o, cdcsink.targets n
      WHERE o.name = $1 AND n.name = $2 AND g.target = o.id AND deleted_at IS NOT NULL
        AND o.key_form IS NOT DISTINCT FROM n.key_form
      ON CONFLICT DO NOTHING
      """;

  private static final String RENAME = "UPDATE cdcsink.targets SET name = $2 WHERE name = $1";

  @Override
  public String liveTarget(Table table) {
    return live.names().only(table);
  }

  @Override
  public String newTarget(Table table) {
    return next.names().only(table);
  }

  private static Mono<String> nameOf(Session session, Router router, Table table) {
    return router.catalog().find(session, router.names().only(table)).map(TargetTable::name);
  }

  private Mono<String> oldName(Session session, Table table) {
    return nameOf(session, live, table)
        .switchIfEmpty(
            Mono.error(
                () ->
                    new SetupException(
                        "Table %s does not exist, so there is nothing to swap. Create it, and run: cdcsink backfill PIPELINE.yaml"
                            .formatted(liveTarget(table)))));
  }

  private Mono<TableSwap> swapOf(Session session, Table table) {
    return oldName(session, table)
        .zipWhen(
            old ->
                nameOf(session, next, table)
                    .switchIfEmpty(
                        Mono.error(
                            () ->
                                new SetupException(
                                    "Table "
                                        + newTarget(table)
                                        + " has been dropped. Run the rebuild again."))),
            (old, fresh) -> new TableSwap(session, old, fresh));
  }

  @Override
  public Mono<State> prepare(Table table) {
    return database.transact(
        NO_TIME_LIMITS,
        session ->
            oldName(session, table)
                .delayUntil(old -> TableSwap.requireMovableDependents(session, old))
                .flatMap(
                    old ->
                        nameOf(session, next, table)
                            .switchIfEmpty(
                                TableSwap.createLike(session, old, newTarget(table))
                                    .then(Mono.empty())))
                .then(swapOf(session, table))
                .flatMap(
                    swap ->
                        swap.old().equals(swap.next())
                            ? Mono.just(State.LIVE)
                            : session
                                .count("SELECT FROM " + swap.next() + " LIMIT 1")
                                .flatMap(
                                    rows ->
                                        rows > 0
                                            ? Mono.just(State.HAS_ROWS)
                                            : session
                                                .execute(FORGET, swap.next())
                                                .then(
                                                    session.execute(
                                                        REGISTER_LIKE, swap.old(), swap.next()))
                                                .thenReturn(State.EMPTY))));
  }

  private record Ahead(String key, String spelling, Guard guard) {}

  @Override
  public Flux<Map.Entry<String, Guard>> behind(Table table) {
    return behind(table, "")
        .expand(page -> page.size() < PAGE ? Mono.empty() : behind(table, page.get(PAGE - 1).key))
        .concatMapIterable(page -> page, 1)
        .map(each -> Map.entry(each.spelling, each.guard));
  }

  private Mono<List<Ahead>> behind(Table table, String after) {
    return database.transact(
        NO_TIME_LIMITS,
        session ->
            swapOf(session, table)
                .flatMap(
                    swap ->
                        SourceTables.of(session, swap.old())
                            .flatMap(
                                sources ->
                                    session.query(
                                        BEHIND,
                                        row ->
                                            new Ahead(
                                                Sql.text(row, "key"),
                                                Sql.text(row, "spelling"),
                                                Guards.readKnownFormat(row)),
                                        swap.old(),
                                        swap.next(),
                                        after,
                                        sources.numberOf(table).table()))));
  }

  @Override
  public Mono<List<String>> swap(List<Table> tables, Mono<Void> catchUp) {
    List<String> validations = new ArrayList<>();
    return database
        .transact(
            NO_TIME_LIMITS,
            session ->
                Flux.fromIterable(tables)
                    .concatMap(table -> swapOf(session, table))
                    .distinct()
                    .collectList()
                    .delayUntil(swaps -> holdWrites(session, swaps).then(catchUp))
                    .delayUntil(
                        swaps -> Flux.fromIterable(swaps).concatMap(TableReplacement::carryGuards))
                    .delayUntil(
                        swaps ->
                            session
                                .execute(Session.SHORT_WAITS)
                                .thenMany(Flux.fromIterable(swaps))
                                .concatMap(TableSwap::lock))
                    .flatMapIterable(swaps -> swaps)
                    .concatMap(
                        swap ->
                            swap.run(validations)
                                .delayUntil(kept -> renameGuards(swap, kept))
                                .map(
                                    kept ->
                                        "%s is now the rebuilt table. The old rows are kept in %s."
                                            .formatted(swap.old(), kept)))
                    .collectList())
        .flatMap(
            notes ->
                Flux.fromIterable(notes)
                    .concatWith(Flux.fromIterable(validations).concatMap(this::validate))
                    .collectList());
  }

  /** In the order in which writers take these locks. The locks end with the connection. */
  private static Mono<Void> holdWrites(Session session, List<TableSwap> swaps) {
    return session
        .query(
            "SELECT id FROM cdcsink.targets WHERE name = ANY ($1) ORDER BY id",
            row -> Sql.integer(row, "id"),
            (Object) swaps.stream().map(TableSwap::old).toArray(String[]::new))
        .flatMapIterable(ids -> ids)
        .concatMap(id -> session.execute(Guards.lockTarget(id)))
        .then();
  }

  private static Mono<Void> carryGuards(TableSwap swap) {
    return swap.session().execute(CARRY_TOMBSTONES, swap.old(), swap.next());
  }

  private static Mono<Void> renameGuards(TableSwap swap, String kept) {
    Session session = swap.session();
    return session
        .execute(FORGET, kept)
        .then(session.execute(RENAME, swap.old(), kept))
        .then(session.execute(RENAME, swap.next(), swap.old()));
  }

  /**
   * After the swap, since it scans a table. The new table can be ahead of the tables it refers to.
   */
  private Mono<String> validate(String statement) {
    return database
        .transact(NO_TIME_LIMITS, session -> session.execute(statement))
        .then(Mono.<String>empty())
        .onErrorReturn(
            "A foreign key is enforced, but not yet validated. Once the pipeline has caught up, run: "
                + statement);
  }
}
