package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Missing;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Mappings.Incoming;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
  private final UsersIndices users = new UsersIndices();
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
    indices = new Indices(connection, users, this::forget);
    mappings = new Mappings(connection);
    var documents = new ClientDocuments(connection, indices::doubt);
    guardedWrite = new GuardedWrite(documents);
    sweeper = new Sweeper(connection, documents, places.renames());
  }

  Mono<Void> open(@Nullable Duration tombstoneRetention) {
    if (tombstoneRetention != null) {
      purging.update(purgeRegularly(tombstoneRetention));
    }
    return indices
        .prepare(StoredGuards.SIDE_INDEX, List.of())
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
                    .purgeTombstones(indices.names(), Instant.now().minus(retention))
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
    Map<String, Table> targets = new HashMap<>();
    Map<String, List<Incoming>> incoming = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      try {
        Documents.Place place = places.of(change);
        if (!targets.containsKey(place.index())) {
          Places.checkIndex(place.index(), change.table());
          targets.put(place.index(), change.table());
        }
        Change named = StoredRows.withAllowedNames(change);
        attempts.add(
            new Attempt(
                StoredRows.withAllowedNumbers(named),
                place,
                places.renames().namesOf(change.table())));
        if (named.after() != null) {
          incoming
              .computeIfAbsent(place.index(), index -> new ArrayList<>())
              .add(new Incoming(named.row(), unindexed.get(change.table())));
        }
      } catch (CdcException e) {
        outcomes[i] = Outcome.failed(e);
      }
    }
    return writeTo(targets, () -> apply(attempts, incoming))
        .map(applied -> fillGaps(outcomes, applied));
  }

  private Mono<List<Outcome>> apply(List<Attempt> attempts, Map<String, List<Incoming>> incoming) {
    for (Attempt attempt : attempts) {
      if (attempt.change.isPartial()) {
        indices.sourceOf(attempt.place.index()).requireMergeable(attempt.change);
      }
    }
    return Flux.fromIterable(incoming.entrySet())
        .concatMap(rows -> fitMapping(rows.getKey(), rows.getValue()))
        .then(guardedWrite.apply(attempts));
  }

  private Mono<Void> fitMapping(String index, List<Incoming> rows) {
    return mappings
        .fit(index, rows)
        .doOnError(
            e -> e instanceof Refusal refusal && refusal.isMissingIndex(),
            e -> indices.doubt(index))
        .onErrorMap(Refusal.class, refusal -> refusal.toSetupFailure(index));
  }

  private void forget(String index) {
    mappings.forget(index);
    guardedWrite.forget(index);
  }

  private static List<Outcome> fillGaps(Outcome[] outcomes, List<Outcome> applied) {
    Iterator<Outcome> next = applied.iterator();
    return Stream.of(outcomes).map(outcome -> outcome != null ? outcome : next.next()).toList();
  }

  private <T> Mono<T> writeTo(Map<String, Table> targets, Supplier<Mono<T>> write) {
    Map<String, List<String>> all = new HashMap<>(Map.of(StoredGuards.SIDE_INDEX, List.of()));
    targets.forEach((index, table) -> all.put(index, unindexed.get(table)));
    return indices.writeTo(all, write);
  }

  Mono<Void> writeMarks(List<Documents.Write> writes) {
    return writeTo(Map.of(), () -> sweeper.write(writes));
  }

  /** Reads that find nothing in a missing index, and fail on any other refusal. */
  Mono<List<Stored>> readWhatExists(List<Lookup> lookups) {
    Set<String> missing = new HashSet<>();
    return new ClientDocuments(connection, missing::add)
        .read(lookups)
        .map(
            read ->
                IntStream.range(0, lookups.size())
                    .<Stored>mapToObj(
                        i ->
                            missing.contains(lookups.get(i).place().index())
                                ? new Missing()
                                : read.get(i))
                    .toList())
        .doOnNext(read -> read.forEach(Sweeper::throwIfFailed));
  }

  Mono<Void> truncate(Change truncate) {
    String target = places.truncated(truncate.table());
    Places.checkIndex(target, truncate.table());
    return writeTo(Map.of(target, truncate.table()), () -> sweeper.truncate(target, truncate));
  }

  Mono<Void> clearGuards(Table table) {
    String target = places.only(table);
    Places.checkIndex(target, table);
    return writeTo(
        Map.of(target, table),
        () -> {
          indices.sourceOf(target).requireAll("clearing its guards");
          return sweeper.clearGuards(target, table);
        });
  }

  Connection connection() {
    return connection;
  }

  Indices indices() {
    return indices;
  }

  UsersIndices users() {
    return users;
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
