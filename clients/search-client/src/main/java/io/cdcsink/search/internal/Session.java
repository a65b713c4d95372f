package io.cdcsink.search.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.search.internal.document.Addresses;
import io.cdcsink.search.internal.document.BulkDocuments;
import io.cdcsink.search.internal.document.Cleanup;
import io.cdcsink.search.internal.guard.ChangeWrite;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Missing;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.GuardedWrite;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.guard.StoredRows;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.index.IndexCheck;
import io.cdcsink.search.internal.index.Indices;
import io.cdcsink.search.internal.index.Mappings;
import io.cdcsink.search.internal.index.TableOptions;
import io.cdcsink.search.internal.index.UserIndices;
import io.cdcsink.search.internal.mapping.Cells;
import io.cdcsink.search.internal.mapping.Mapping;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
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
 * An open sink: finds each change's address, gets the indices ready, and hands over to the guard.
 */
final class Session {
  private static final Logger log = LoggerFactory.getLogger(Session.class);
  private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration LONGEST_PURGE_INTERVAL = Duration.ofMinutes(10);

  private static final int REMEMBERED_WRITES = 1 << 18;

  private final Connection connection;
  private final Addresses addresses;
  private final PerTable<TableOptions> tables;
  private final UserIndices users = new UserIndices();
  private final Indices indices;
  private final Mappings mappings;
  private final GuardedWrite guardedWrite;
  private final Cleanup cleanup;
  private final Disposable.Swap purging = Disposables.swap();

  Session(Connection connection, Addresses addresses, PerTable<TableOptions> tables) {
    this.connection = connection;
    this.addresses = addresses;
    this.tables = tables;
    indices = new Indices(connection, users, this::forget);
    mappings = new Mappings(connection);
    var documents = new BulkDocuments(connection, indices::invalidate);
    guardedWrite = new GuardedWrite(documents, REMEMBERED_WRITES);
    cleanup = new Cleanup(connection, documents, addresses.renames());
  }

  Mono<Void> open(@Nullable Duration tombstoneRetention) {
    if (tombstoneRetention != null) {
      purging.update(purgeRegularly(tombstoneRetention));
    }
    return first(indices.prepare(StoredGuards.SIDE_INDEX, TableOptions.NONE));
  }

  /** In place of {@link #open}, with nothing created. */
  Flux<Finding> check(List<Change> samples) {
    var check = new IndexCheck(connection);
    return first(check.exists(StoredGuards.SIDE_INDEX))
        .flatMapMany(
            exists ->
                check.lackedPrivileges(StoredGuards.SIDE_INDEX, exists ? "write" : "create_index"))
        .concatWith(
            Flux.fromIterable(
                    samples.stream()
                        .collect(groupingBy(Change::table, LinkedHashMap::new, toList()))
                        .values())
                .concatMap(
                    changes -> Finding.orRefusal(Flux.defer(() -> checkTable(check, changes)))));
  }

  private Flux<Finding> checkTable(IndexCheck check, List<Change> changes) {
    Table table = changes.get(0).table();
    Map<String, List<Row>> rowsByIndex = new LinkedHashMap<>();
    for (Change change : changes) {
      if (change.after() != null) {
        String index = addresses.of(change).index();
        Addresses.checkIndex(index, table);
        rowsByIndex
            .computeIfAbsent(index, name -> new ArrayList<>())
            .add(StoredRows.withAllowedNames(change).row());
      }
    }
    return Flux.fromIterable(rowsByIndex.entrySet())
        .concatMap(rows -> check.of(rows.getKey(), rows.getValue(), tables.get(table)));
  }

  private <T> Mono<T> first(Mono<T> call) {
    return connection
        .checkProduct(StoredGuards.SIDE_INDEX)
        .then(call)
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
                cleanup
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
    List<ChangeWrite> writes = new ArrayList<>();
    List<Map.Entry<String, Change>> partials = new ArrayList<>();
    Map<String, Table> targets = new HashMap<>();
    Map<String, Cells> incoming = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      try {
        Documents.Address address = addresses.of(change);
        if (!targets.containsKey(address.index())) {
          Addresses.checkIndex(address.index(), change.table());
          targets.put(address.index(), change.table());
        }
        TableOptions options = tables.get(change.table());
        Change named = StoredRows.withAllowedNames(change);
        if (named.after() != null) {
          incoming
              .computeIfAbsent(address.index(), index -> new Cells())
              .add(named.row(), options.unindexed());
        }
        if (named.isPartial()) {
          partials.add(Map.entry(address.index(), named));
        }
        writes.add(
            new ChangeWrite(
                named, address, addresses.renames().namesOf(change.table()), options.pipeline()));
      } catch (CdcException e) {
        outcomes[i] = Outcome.failed(e);
      }
    }
    return writeTo(
            targets,
            () -> {
              partials.forEach(partial -> requireMergeable(partial.getKey(), partial.getValue()));
              return Flux.fromIterable(incoming.entrySet())
                  .concatMap(rows -> fitMapping(rows.getKey(), rows.getValue()))
                  .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                  .doOnNext(fitted -> writes.forEach(write -> write.fitTo(fitted)))
                  .then(Mono.defer(() -> guardedWrite.apply(writes)));
            })
        .map(applied -> fillGaps(outcomes, applied));
  }

  private void requireMergeable(String index, Change partial) {
    if (hasPipeline(partial.table())) {
      throw new SetupException(
          "a partial change to %s cannot be merged into a document that an ingest pipeline has rewritten. Have the source send whole rows, or complete them with a look-up"
              .formatted(partial.table()));
    }
    indices.sourceOf(index).requireMergeable(partial);
  }

  boolean hasPipeline(Table table) {
    return tables.get(table).pipeline() != null;
  }

  private Mono<Map.Entry<String, Mapping>> fitMapping(String index, Cells cells) {
    return mappings
        .fit(index, cells)
        .map(mapping -> Map.entry(index, mapping))
        .doOnError(
            e -> e instanceof ServerError error && error.isMissingIndex(),
            e -> indices.invalidate(index))
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(index));
  }

  private void forget(String index) {
    mappings.forget(index);
    guardedWrite.forget(index);
  }

  private static List<Outcome> fillGaps(Outcome[] outcomes, List<Outcome> applied) {
    if (applied.size() == outcomes.length) {
      return applied;
    }
    Iterator<Outcome> next = applied.iterator();
    return Stream.of(outcomes).map(outcome -> outcome != null ? outcome : next.next()).toList();
  }

  private <T> Mono<T> writeTo(Map<String, Table> targets, Supplier<Mono<T>> write) {
    Map<String, TableOptions> all =
        new HashMap<>(Map.of(StoredGuards.SIDE_INDEX, TableOptions.NONE));
    targets.forEach((index, table) -> all.put(index, tables.get(table)));
    return indices.writeTo(all, write);
  }

  Mono<Void> writeMarks(List<Documents.Write> writes) {
    return writeTo(Map.of(), () -> cleanup.write(writes));
  }

  /** Reads that find nothing in a missing index, and fail on any other refusal. */
  Mono<List<Stored>> readWhatExists(List<Lookup> lookups) {
    Set<String> missing = new HashSet<>();
    return new BulkDocuments(connection, missing::add)
        .read(lookups)
        .map(
            read ->
                IntStream.range(0, lookups.size())
                    .<Stored>mapToObj(
                        i ->
                            missing.contains(lookups.get(i).address().index())
                                ? new Missing()
                                : read.get(i))
                    .toList())
        .doOnNext(read -> read.forEach(Cleanup::throwIfFailed));
  }

  Mono<Void> checkSoftDelete(Change change, String column) {
    String index = addresses.of(change).index();
    Addresses.checkIndex(index, change.table());
    return indices.requireTimeField(index, StoredRows.nameOf(column));
  }

  Mono<Void> truncate(Change truncate) {
    String target = addresses.truncated(truncate.table());
    Addresses.checkIndex(target, truncate.table());
    return writeTo(Map.of(target, truncate.table()), () -> cleanup.truncate(target, truncate));
  }

  Mono<Void> clearGuards(Table table) {
    String target = addresses.only(table);
    Addresses.checkIndex(target, table);
    return writeTo(
        Map.of(target, table),
        () -> {
          indices.sourceOf(target).requireAll("clearing its guards");
          return cleanup.clearGuards(target, table);
        });
  }

  /** Creates a missing index as the table's first write would. */
  Mono<Void> prepare(String index, Table table) {
    return indices.prepare(index, tables.get(table));
  }

  Connection connection() {
    return connection;
  }

  Indices indices() {
    return indices;
  }

  UserIndices users() {
    return users;
  }

  Addresses addresses() {
    return addresses;
  }

  Cleanup cleanup() {
    return cleanup;
  }

  Mono<Void> close() {
    purging.dispose();
    return connection.close();
  }
}
