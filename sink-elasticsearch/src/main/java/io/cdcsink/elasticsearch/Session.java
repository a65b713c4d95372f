package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.elasticsearch.Mappings.Incoming;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.support.PerTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * An open sink: it finds each change's place, gets the indices ready, and hands over to the guard.
 */
final class Session {
  private static final Logger log = LoggerFactory.getLogger(Session.class);
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration LONGEST_PURGE_INTERVAL = Duration.ofMinutes(10);

  private final Connection connection;
  private final Places places;
  private final PerTable<List<String>> unindexed;
  private final Indices indices;
  private final Mappings mappings;
  private final GuardedWrite guardedWrite;
  private final Sweeper sweeper;
  private final Disposable.Swap purging = Disposables.swap();

  Session(Connection connection, Places places, Map<String, List<String>> unindexed) {
    this.connection = connection;
    this.places = places;
    this.unindexed =
        new PerTable<>(
            table ->
                requireNonNullElse(table.findIn(unindexed), List.<String>of()).stream()
                    .map(StoredRows::nameOf)
                    .toList());
    indices = new Indices(connection);
    mappings = new Mappings(connection);
    var documents = new ClientDocuments(connection, this::forget);
    guardedWrite = new GuardedWrite(documents);
    sweeper = new Sweeper(connection, documents);
  }

  Mono<Void> open(@Nullable Duration tombstoneRetention) {
    if (tombstoneRetention != null) {
      purging.update(purgeRegularly(tombstoneRetention));
    }
    return indices
        .prepareSideIndex()
        .timeout(
            OPEN_TIMEOUT,
            Mono.error(
                () -> new UnavailableException(connection + " does not answer. Check the URL")));
  }

  private Disposable purgeRegularly(Duration retention) {
    return Flux.interval(Collections.min(List.of(retention, LONGEST_PURGE_INTERVAL)))
        .onBackpressureDrop()
        .concatMap(
            tick ->
                sweeper
                    .purgeTombstones(indices.ready(), Instant.now().minus(retention))
                    .doOnError(
                        e ->
                            log.warn(
                                "Purging tombstones failed, and will be tried again: {}",
                                e.getMessage()))
                    .onErrorComplete(),
            0)
        .subscribe();
  }

  Mono<List<Outcome>> write(Batch batch) {
    List<Change> changes = batch.changes();
    Outcome[] outcomes = new Outcome[changes.size()];
    List<Attempt> attempts = new ArrayList<>();
    Map<String, Table> unready = new HashMap<>();
    Map<String, List<Incoming>> incoming = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      try {
        Documents.Place place = places.of(change);
        if (!indices.isReady(place.index()) || place.index().equals(StoredGuards.SIDE_INDEX)) {
          Places.checkIndex(place.index(), change.table());
          unready.put(place.index(), change.table());
        }
        Change named = StoredRows.withAllowedNames(change);
        attempts.add(new Attempt(StoredRows.withAllowedNumbers(named), place));
        if (named.after() != null) {
          incoming
              .computeIfAbsent(place.index(), index -> new ArrayList<>())
              .add(new Incoming(named.row(), unindexed.get(change.table())));
        }
      } catch (CdcException e) {
        outcomes[i] = Outcome.failed(e);
      }
    }
    return prepare(unready)
        .thenMany(Flux.fromIterable(incoming.entrySet()))
        .concatMap(rows -> fitMapping(rows.getKey(), rows.getValue()))
        .then(guardedWrite.apply(attempts))
        .map(applied -> fillGaps(outcomes, applied));
  }

  private Mono<Void> fitMapping(String index, List<Incoming> rows) {
    return mappings
        .fit(index, rows)
        .doOnError(
            e -> e instanceof Refusal refusal && refusal.isMissingIndex(), e -> forget(index))
        .onErrorMap(Refusal.class, refusal -> refusal.toSetupFailure(index));
  }

  /** The index has been deleted, so the next write sets it up again. */
  private void forget(String index) {
    indices.forget(index);
    mappings.forget(index);
  }

  private static List<Outcome> fillGaps(Outcome[] outcomes, List<Outcome> applied) {
    Iterator<Outcome> next = applied.iterator();
    return Stream.of(outcomes).map(outcome -> outcome != null ? outcome : next.next()).toList();
  }

  private Mono<Void> prepare(Map<String, Table> unready) {
    return indices
        .prepareSideIndex()
        .thenMany(
            Flux.fromIterable(unready.entrySet())
                .concatMap(
                    index -> indices.prepare(index.getKey(), unindexed.get(index.getValue()))))
        .then();
  }

  Mono<Void> truncate(Change truncate) {
    String target = places.truncated(truncate.table());
    Places.checkIndex(target, truncate.table());
    return prepare(Map.of(target, truncate.table())).then(sweeper.truncate(target, truncate));
  }

  Mono<Void> clearGuards(Table table) {
    String target = places.only(table);
    Places.checkIndex(target, table);
    return prepare(Map.of(target, table)).then(sweeper.clearGuards(target, table));
  }

  Connection connection() {
    return connection;
  }

  Places places() {
    return places;
  }

  Sweeper sweeper() {
    return sweeper;
  }

  Mono<Void> close() {
    purging.dispose();
    return connection.close();
  }
}
