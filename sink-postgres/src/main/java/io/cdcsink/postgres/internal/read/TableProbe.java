package io.cdcsink.postgres.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.row.GuardKeys;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.Target;
import io.cdcsink.postgres.internal.state.GuardedTable;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe;
import io.r2dbc.spi.Readable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Looks rows up by their guards' keys, since a TRUNCATE by hand leaves the guards and the marks.
 */
public final class TableProbe implements RowProbe {
  private static final Stored NOTHING = new Stored(null, null);

  /**
   * Partitions count only once they are rewritten, so that adding or dropping one is no loss. A
   * crash empties an unlogged table.
   */
  private static final String GENERATIONS =
      """
      SELECT name, concat_ws(' ', c.oid, c.relfilenode,
        (SELECT sum(p.relfilenode::bigint) FROM pg_partition_tree(c.oid) tree
          JOIN pg_class p ON p.oid = tree.relid WHERE p.relfilenode NOT IN (0, p.oid)),
        CASE c.relpersistence WHEN 'u' THEN extract(epoch FROM pg_postmaster_start_time()) END) AS generation
      FROM unnest($1::text[]) name LEFT JOIN pg_class c ON c.oid = to_regclass(name)
      """;

  /** By name, so that the guards and the rows are of one table even if a rebuild swaps it. */
  private static final String FIND =
      """
      SELECT i.key, g.version, g.deleted_at IS NOT NULL AS deleted, own.truncated_version AS floor,
        %s AS present
      FROM cdcsink.targets own CROSS JOIN unnest($2::text[]) i (key)
        LEFT JOIN cdcsink.guards g ON g.target = own.id AND g.key = i.key
      WHERE own.name = $1
      """;

  private static final String SAMPLE =
      """
      SELECT key, version FROM (SELECT * FROM cdcsink.guards WHERE target = $1 LIMIT 1000) g
      WHERE deleted_at IS NULL AND %s LIMIT 3
      """;

  private final Database database;
  private final Router router;

  public TableProbe(Database database, Router router) {
    this.database = database;
    this.router = router;
  }

  @Override
  public Mono<List<Witness>> locate(List<Change> applied) {
    Map<Change, Witness> found = new HashMap<>();
    return database
        .use(
            session ->
                Flux.fromIterable(router.group(applied).entrySet())
                    .concatMap(route -> locate(session, route.getKey(), route.getValue(), found))
                    .then())
        .then(
            Mono.fromSupplier(
                () ->
                    applied.stream()
                        // In a table that has gone since, no key finds a row.
                        .map(
                            c ->
                                found.getOrDefault(
                                    c, new Witness(router.route(c).table(), "", Guard.of(c))))
                        .toList()));
  }

  private Mono<?> locate(
      Session session, Router.Route route, List<Change> changes, Map<Change, Witness> found) {
    return router
        .lookUp(session, route)
        .flatMap(
            target ->
                GuardKeys.assign(session, changes.stream().map(c -> keyOf(c, target)).toList()))
        .doOnNext(
            writes -> {
              for (int i = 0; i < writes.size(); i++) {
                RowWrite write = writes.get(i);
                Change change = changes.get(i);
                found.put(
                    change,
                    new Witness(write.target().table().name(), write.guardKey(), Guard.of(change)));
              }
            });
  }

  private static RowWrite keyOf(Change change, Target target) {
    Change delete =
        change.toBuilder().operation(Operation.DELETE).before(Target.knownColumns(change)).build();
    return target.encode(delete);
  }

  @Override
  public Mono<List<Witness>> sample(Table table) {
    return Mono.fromSupplier(() -> router.names().only(table))
        .onErrorComplete(SetupException.class) // its keys name its targets
        .flatMap(
            name ->
                database.use(
                    session ->
                        GuardedTable.find(session, router.catalog(), name)
                            .flatMap(
                                guarded ->
                                    session.query(
                                        SAMPLE.formatted(guarded.hasRow()),
                                        row ->
                                            new Witness(
                                                guarded.name(),
                                                Sql.text(row, "key"),
                                                guard(row, "version", false)),
                                        guarded.id()))))
        .defaultIfEmpty(List.of());
  }

  @Override
  public Mono<Map<String, String>> generations(Set<String> names) {
    return database
        .use(
            session ->
                session.query(
                    GENERATIONS,
                    row -> Map.entry(Sql.text(row, "name"), Sql.text(row, "generation")),
                    (Object) names.toArray(String[]::new)))
        .flatMapIterable(rows -> rows)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue);
  }

  @Override
  public Mono<List<Stored>> find(List<Witness> witnesses) {
    return database
        .use(
            session ->
                Flux.fromIterable(
                        witnesses.stream().collect(groupingBy(Witness::target)).entrySet())
                    .concatMap(target -> find(session, target.getKey(), target.getValue()))
                    .collectMap(Map.Entry::getKey, Map.Entry::getValue))
        .map(
            found ->
                witnesses.stream()
                    .map(w -> found.getOrDefault(List.of(w.target(), w.row()), NOTHING))
                    .toList());
  }

  private Flux<Map.Entry<List<String>, Stored>> find(
      Session session, String target, List<Witness> wanted) {
    return GuardedTable.find(session, router.catalog(), target)
        .flatMap(
            guarded ->
                session.query(
                    FIND.formatted(guarded.hasRow()),
                    row -> Map.entry(List.of(target, Sql.text(row, "key")), stored(row)),
                    guarded.name(),
                    wanted.stream().map(Witness::row).toArray(String[]::new)))
        .flatMapIterable(rows -> rows);
  }

  private static Stored stored(Readable row) {
    if (row.get("version") == null) {
      return row.get("floor") == null ? NOTHING : new Stored(null, guard(row, "floor", true));
    }
    Guard guard = guard(row, "version", Sql.flag(row, "deleted"));
    return guard.deleted()
        ? new Stored(null, guard)
        : Sql.flag(row, "present") ? new Stored(guard, null) : NOTHING;
  }

  private static Guard guard(Readable row, String column, boolean deleted) {
    return new Guard(Version.decode(requireNonNull(row.get(column, String.class))), null, deleted);
  }
}
