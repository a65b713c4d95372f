package io.cdcsink.postgres.internal.write;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.catalog.Catalog;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.CarriedColumns;
import io.cdcsink.postgres.internal.row.GuardKeys;
import io.cdcsink.postgres.internal.row.Router;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.Target;
import io.cdcsink.postgres.internal.row.TargetRegistry;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Takes changes to their targets: routes them, encodes them and commits them. A batch is encoded by
 * the remembered table definitions, which its transaction confirms. Only if that fails, or if a
 * change does not fit, is the catalog read first. Thread-safe.
 */
public final class TableWriter {
  private static final Logger log = LoggerFactory.getLogger(TableWriter.class);

  private final Router router;
  private final Catalog catalog;
  private final SchemaChanges schemaChanges;
  private final TargetRegistry registry;
  private final FirstLoad load = new FirstLoad();
  private final DuplicateRetries duplicates = new DuplicateRetries();
  private final Cache<String, Boolean> ignored = new Cache<>();

  public TableWriter(Router router, SchemaChanges schemaChanges, @Nullable Duration retention) {
    this.router = router;
    this.schemaChanges = schemaChanges;
    catalog = router.catalog();
    registry = new TargetRegistry(retention, router);
  }

  public Mono<List<Outcome>> write(Session session, List<Change> changes) {
    return Mono.defer(() -> writeAsRemembered(session, changes))
        .onErrorResume(Outdated.class, outdated -> writeAfterLookUp(session, changes));
  }

  public Mono<Void> truncate(Session session, Change truncate) {
    String target = router.names().truncated(truncate.table());
    var truncation = new Truncation(session, truncate, router.sharing());
    Mono<Void> missing =
        schemaChanges.createsTables()
            ? truncation.ofMissing(target)
            : Mono.error(() -> SchemaChanges.missingTable(target, truncate.table()));
    return catalog
        .find(session, target)
        .map(truncation::of)
        .defaultIfEmpty(missing)
        .flatMap(work -> work);
  }

  /** Completes if the change's target can hold the time of a soft delete in this column. */
  public Mono<Void> checkSoftDelete(Session session, Change change, String column) {
    return catalog
        .find(session, router.route(change).table())
        .doOnNext(table -> schemaChanges.requireTimeColumn(table, column))
        .then();
  }

  private Mono<List<Outcome>> writeAsRemembered(Session session, List<Change> changes) {
    Map<String, TargetTable> tables = new HashMap<>();
    List<RowWrite> writes = new ArrayList<>(changes.size());
    try {
      for (var routed : router.group(changes).entrySet()) {
        Router.Route route = routed.getKey();
        TargetTable table = tables.computeIfAbsent(route.table(), catalog::remembered);
        Target target = table == null ? null : registry.remembered(table, route);
        // The server spells any other key, and must be asked by the key's present type.
        if (target == null || !target.key().isPlain()) {
          throw new Outdated();
        }
        List<RowWrite> encoded = routed.getValue().stream().map(target::encode).toList();
        if (!toAdd(target, encoded).isEmpty()) {
          throw new Outdated();
        }
        writes.addAll(encoded);
      }
    } catch (CdcException mayFitTheTableAsItIsNow) {
      return Mono.error(new Outdated());
    }
    var isolation = new FailureIsolation(session, catalog.definitions(tables), load);
    return commit(session, changes, writes, isolation);
  }

  private Mono<List<Outcome>> writeAfterLookUp(Session session, List<Change> changes) {
    // A rebuild can swap a table while this write waits for its lock, so these too are confirmed.
    Map<String, TargetTable> used = new ConcurrentHashMap<>();
    var isolation = new FailureIsolation(session, catalog.definitions(used), load);
    Map<Router.Route, List<Change>> routes = router.group(changes, isolation::fail);
    return catalog
        .find(session, routes.keySet().stream().map(Router.Route::table).distinct().toList())
        .flatMapMany(
            tables ->
                Flux.fromIterable(routes.entrySet())
                    .map(routed -> new Fitting(session, routed.getKey(), routed.getValue()))
                    .concatMap(
                        fitting -> fit(fitting, tables.get(fitting.route.table()), isolation)))
        .flatMapIterable(writes -> writes)
        .doOnNext(write -> used.put(write.target().table().name(), write.target().table()))
        .collectList()
        .flatMap(writes -> GuardKeys.assign(session, writes))
        .publishOn(Schedulers.parallel())
        .flatMap(writes -> commit(session, changes, writes, isolation))
        .onErrorResume(Outdated.class, outdated -> writeAfterLookUp(session, changes));
  }

  private record Fitting(Session session, Router.Route route, List<Change> changes) {}

  /** Encodes a route's changes, once their table has been created or has gained their columns. */
  private Mono<List<RowWrite>> fit(
      Fitting work, @Nullable TargetTable table, FailureIsolation isolation) {
    String name = work.route.table();
    Mono<List<RowWrite>> again =
        catalog
            .find(work.session, name)
            .switchIfEmpty(
                Mono.error(
                    () -> new UnavailableException("Table " + name + " has just been dropped")))
            .flatMap(altered -> fit(work, altered, isolation));
    if (table == null) {
      return schemaChanges
          .createTable(
              work.session,
              name,
              work.changes,
              router.sharing().sourceColumnOf(work.route.source()))
          .then(again);
    }
    return registry
        .register(work.session, table, work.route)
        .publishOn(Schedulers.parallel()) // the driver's thread also serves other connections
        .flatMap(
            target -> {
              List<RowWrite> writes = new ArrayList<>();
              for (Change change : work.changes) {
                try {
                  writes.add(target.encode(change));
                } catch (BadChangeException e) {
                  isolation.fail(change, e);
                }
              }
              Map<String, Row> columns = toAdd(target, writes);
              return columns.isEmpty()
                  ? Mono.just(writes)
                  : schemaChanges.addColumns(work.session, table.name(), columns).then(again);
            });
  }

  /** The columns that the target lacks and that are not ignored, each with a row that has it. */
  private Map<String, Row> toAdd(Target target, List<RowWrite> writes) {
    Map<String, Row> unknown = new LinkedHashMap<>();
    for (RowWrite write : writes) {
      for (String column : write.unknownColumns()) {
        unknown.putIfAbsent(column, write.change().row());
      }
    }
    if (!schemaChanges.ignoresColumns()) {
      return unknown;
    }
    String table = target.table().name();
    for (String column : unknown.keySet()) {
      if (ignored.get(table + "." + column) == null) {
        ignored.put(table + "." + column, true);
        log.warn("Ignoring column {}, which table {} lacks", column, table);
      }
    }
    return Map.of();
  }

  private Mono<List<Outcome>> commit(
      Session session, List<Change> changes, List<RowWrite> writes, FailureIsolation isolation) {
    return CarriedColumns.record(session, writes)
        .thenMany(Flux.fromIterable(GuardKeys.inRounds(writes)))
        .concatMap(isolation::write)
        .then(Mono.defer(() -> duplicates.resolve(session, writes, isolation)))
        .then(Mono.fromSupplier(() -> changes.stream().map(isolation::outcome).toList()));
  }
}
