package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Targets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Takes changes to their targets: names them, fits them to the tables, and writes them.
 * Thread-safe.
 */
final class MirrorWriter {
  private static final Logger log = LoggerFactory.getLogger(MirrorWriter.class);

  private final Targets targets;
  private final SchemaChanges schemaChanges;
  private final Mirrors mirrors;
  private final Catalog catalog;
  private final Swaps swaps = new Swaps();
  private final Set<String> ignored = ConcurrentHashMap.newKeySet();

  private record Route(String target, Table source, Set<String> sourceKey) {}

  /** What has become of one batch's changes so far. A change is equal only to itself. */
  private record Progress(Map<Change, RowWrite> encoded, Map<Change, Outcome> failed) {
    void fail(Change change, BadChangeException failure) {
      encoded.remove(change);
      failed.put(change, Outcome.failed(failure));
    }
  }

  MirrorWriter(Naming target, SchemaChanges schemaChanges, Mirrors mirrors) {
    targets = new Targets(target, (table, key) -> key.id());
    this.schemaChanges = schemaChanges;
    this.mirrors = mirrors;
    catalog = new Catalog(!schemaChanges.createsTables());
  }

  Mono<List<Outcome>> write(Session session, List<Change> changes) {
    var progress = new Progress(new LinkedHashMap<>(), new HashMap<>());
    Map<Route, List<Change>> routes = route(changes, progress);
    return catalog
        .find(session, routes.keySet().stream().map(Route::target).distinct().toList())
        .flatMapMany(
            tables ->
                Flux.fromIterable(routes.entrySet())
                    .concatMap(
                        route ->
                            Mono.justOrEmpty(tables.get(route.getKey().target))
                                .switchIfEmpty(
                                    create(session, route.getKey().target, route.getValue()))
                                .flatMap(
                                    table ->
                                        fit(
                                            session,
                                            route.getKey(),
                                            table,
                                            route.getValue(),
                                            progress))))
        .then(Mono.defer(() -> GuardKeys.assign(session, List.copyOf(progress.encoded.values()))))
        .delayUntil(writes -> CarriedColumns.record(session, writes))
        .publishOn(Schedulers.parallel())
        .flatMap(writes -> commit(session, changes, writes, progress));
  }

  Mono<Void> truncate(Session session, Change truncate) {
    String target = targets.truncated(truncate.table());
    var truncation = new Truncation(session, truncate);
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

  private Map<Route, List<Change>> route(List<Change> changes, Progress progress) {
    Map<Route, List<Change>> routes = new LinkedHashMap<>();
    for (Change change : changes) {
      try {
        var route =
            new Route(
                targets.address(change).target(), change.table(), change.key().columns().columns());
        routes.computeIfAbsent(route, first -> new ArrayList<>()).add(change);
      } catch (BadChangeException e) {
        progress.fail(change, e);
      }
    }
    return routes;
  }

  private Mono<TargetTable> create(Session session, String target, List<Change> changes) {
    return Mono.defer(
        () -> schemaChanges.createTable(session, target, changes).then(describe(session, target)));
  }

  private Mono<TargetTable> describe(Session session, String target) {
    return catalog
        .find(session, target)
        .switchIfEmpty(
            Mono.error(
                () -> new UnavailableException("Table " + target + " has just been dropped")));
  }

  /** Encodes the changes, and once more if columns had to be added for them. */
  private Mono<Void> fit(
      Session session, Route route, TargetTable table, List<Change> changes, Progress progress) {
    return mirrors
        .of(session, table, route.source, route.sourceKey)
        .publishOn(Schedulers.parallel()) // the driver's thread also serves other connections
        .map(mirror -> encode(changes, mirror, progress))
        .filter(unknown -> !unknown.isEmpty() && !ignores(table, unknown.keySet()))
        .flatMap(
            unknown ->
                schemaChanges
                    .addColumns(session, table.name(), unknown)
                    .then(describe(session, route.target))
                    .flatMap(wider -> fit(session, route, wider, changes, progress)));
  }

  /** Gives the columns that the target lacks, each with a row that has it. */
  private static Map<String, Row> encode(List<Change> changes, Mirror mirror, Progress progress) {
    Map<String, Row> unknown = new LinkedHashMap<>();
    for (Change change : changes) {
      try {
        progress.encoded.put(
            change,
            RowWrite.of(change, mirror, column -> unknown.putIfAbsent(column, change.row())));
      } catch (BadChangeException e) {
        progress.fail(change, e);
      }
    }
    return unknown;
  }

  private boolean ignores(TargetTable table, Set<String> columns) {
    if (schemaChanges.newColumns() != NewColumns.IGNORE) {
      return false;
    }
    for (String column : columns) {
      if (ignored.size() < Catalog.MAX_TABLES && ignored.add(table.name() + "." + column)) {
        log.warn("Ignoring column {}, which table {} lacks", column, table.name());
      }
    }
    return true;
  }

  private Mono<List<Outcome>> commit(
      Session session, List<Change> changes, List<RowWrite> writes, Progress progress) {
    writes.forEach(write -> progress.encoded.put(write.change(), write));
    var triage = new Triage(session);
    return Flux.fromIterable(GuardKeys.inTurns(writes))
        .concatMap(triage::write)
        .then(Mono.defer(() -> swaps.resolve(session, writes, triage)))
        .then(
            Mono.fromSupplier(
                () ->
                    changes.stream()
                        .map(
                            change -> {
                              RowWrite write = progress.encoded.get(change);
                              return write != null
                                  ? triage.outcome(write)
                                  : requireNonNull(progress.failed.get(change));
                            })
                        .toList()));
  }
}
