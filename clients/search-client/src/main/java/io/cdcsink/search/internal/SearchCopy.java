package io.cdcsink.search.internal;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.JsonRows;
import io.cdcsink.search.internal.document.Addresses;
import io.cdcsink.search.internal.document.BulkDocuments;
import io.cdcsink.search.internal.document.Cleanup;
import io.cdcsink.search.internal.document.Scroll;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.guard.StoredRows;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Replacement;
import io.cdcsink.sink.Targets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads back the documents of a {@link SearchSink}. A target is an index or an alias. */
record SearchCopy(Supplier<Session> session, Naming id, Function<Naming, SearchSink> sinkInto)
    implements Copy {

  @Override
  public Replacement replacement(String template) {
    SearchSink sink = sinkInto.apply(Naming.template(template));
    return new SearchReplacement(session.get(), sink, sink.addresses());
  }

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return Mono.defer(() -> read(session.get(), batch.changes()));
  }

  private static Mono<List<Found>> read(Session open, List<Change> changes) {
    List<Lookup> lookups = new ArrayList<>();
    Map<Address, Integer> floors = new HashMap<>();
    for (Change change : changes) {
      Address address = open.addresses().of(change);
      Addresses.checkIndex(address.index(), change.table());
      lookups.add(new Lookup(address, change.after() != null));
      lookups.add(new Lookup(StoredGuards.tombstoneOf(address), false));
    }
    int[] floorAt = new int[changes.size()];
    for (int i = 0; i < floorAt.length; i++) {
      Address floor =
          StoredGuards.floorOf(lookups.get(2 * i).address().index(), changes.get(i).table());
      if (floors.putIfAbsent(floor, lookups.size()) == null) {
        lookups.add(new Lookup(floor, false));
      }
      floorAt[i] = requireNonNull(floors.get(floor));
    }
    Set<String> missingIndices = ConcurrentHashMap.newKeySet();
    return new BulkDocuments(open.connection(), missingIndices::add)
        .read(lookups)
        .map(
            read ->
                IntStream.range(0, changes.size())
                    .mapToObj(
                        i -> {
                          Address address = lookups.get(2 * i).address();
                          return missingIndices.contains(address.index())
                              ? new Found(
                                  null,
                                  null,
                                  List.of(),
                                  guard(read.get(2 * i + 1)),
                                  guard(read.get(floorAt[i])))
                              : found(
                                  open,
                                  changes.get(i),
                                  address,
                                  read.get(2 * i),
                                  read.get(2 * i + 1),
                                  read.get(floorAt[i]));
                        })
                    .toList());
  }

  private static Found found(
      Session open,
      Change change,
      Address address,
      Stored document,
      Stored tombstone,
      Stored floor) {
    Guard own = guard(document);
    Guard guard = own != null ? own : guard(tombstone);
    return document instanceof Documents.Found stored
        ? new Found(
            address.index(),
            id(address),
            // The document that an ingest pipeline produced cannot be predicted from the row.
            open.hasPipeline(change.table())
                ? List.of()
                : JsonRows.differences(
                    StoredRows.withAllowedNames(change).mapRows(StoredRows::withAllowedNumbers),
                    stored.row()),
            guard,
            guard(floor))
        : new Found(address.index(), null, List.of(), guard, guard(floor));
  }

  @Override
  public boolean comparesColumns(Table table) {
    return !session.get().hasPipeline(table);
  }

  private static @Nullable Guard guard(Stored stored) {
    Cleanup.throwIfFailed(stored);
    return stored instanceof Documents.Found found ? found.guard() : null;
  }

  private static String id(Address address) {
    return address.index()
        + "/"
        + address.id()
        + (address.routing() == null ? "" : "?routing=" + address.routing());
  }

  @Override
  public Flux<Entry> scan(String index, Set<Table> tables) {
    return Flux.defer(() -> new Scroll(session.get().connection(), index).guards(Scroll.ALL))
        .concatMapIterable(hits -> hits, 1)
        .map(
            hit ->
                new Entry(
                    id(hit.address()),
                    Json.of(
                            Arrays.asList(
                                hit.address().id(),
                                hit.address().routing(),
                                hit.revision().seqNo(),
                                hit.revision().primaryTerm(),
                                JsonPath.at(hit.source(), StoredGuards.FIELD, "table")))
                        .text(),
                    isForeign(hit.source(), tables),
                    StoredGuards.read(hit.source(), index)));
  }

  private boolean isForeign(Object source, Set<Table> tables) {
    return JsonPath.at(source, StoredGuards.FIELD, "table") != null
        && tables.stream()
            .flatMap(table -> session.get().addresses().renames().namesOf(table).stream())
            .noneMatch(table -> StoredGuards.isFrom(source, table));
  }

  @Override
  public Mono<Void> remove(String index, List<Entry> entries) {
    return Mono.defer(
        () ->
            session
                .get()
                .cleanup()
                .remove(entries.stream().map(entry -> removal(index, entry)).toList()));
  }

  private static Cleanup.Removal removal(String index, Entry entry) {
    var parts = (List<?>) requireNonNull(Json.parse(entry.revision()).value());
    return new Cleanup.Removal(
        new Address(index, (String) parts.get(0), (String) parts.get(1)),
        new Revision((Long) parts.get(2), (Long) parts.get(3)),
        Table.named(Objects.toString(parts.get(4), index)),
        entry.guard());
  }

  @Override
  public Mono<List<Key>> keysOf(String target, Table table, List<Entry> entries) {
    List<String> ids =
        entries.stream().map(entry -> removal(target, entry).address().id()).toList();
    return Mono.just(Targets.keysOf(id, table, ids));
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return Mono.defer(() -> session.get().clearGuards(table));
  }
}
