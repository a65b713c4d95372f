package io.cdcsink.search.internal;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.search.internal.document.Addresses;
import io.cdcsink.search.internal.document.BulkDocuments;
import io.cdcsink.search.internal.document.Cleanup;
import io.cdcsink.search.internal.document.Scroll;
import io.cdcsink.search.internal.guard.ChangeWrite;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Absent;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.index.Aliases;
import io.cdcsink.search.internal.index.Catalog;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Replacement;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** New indices, and the aliases that put them in the live ones' place. */
final class SearchReplacement implements Replacement {
  private final Session live;
  private final Sink sink;
  private final Addresses addresses;
  private final Aliases aliases;
  private final Catalog catalog;
  private final Documents documents;

  /** By table and index, the sequence number up to which {@link #behind} has looked. */
  private final Map<List<Object>, Long> scanned = new ConcurrentHashMap<>();

  SearchReplacement(Session live, Sink sink, Addresses addresses) {
    this.live = live;
    this.sink = sink;
    this.addresses = addresses;
    aliases = new Aliases(live.connection());
    catalog = new Catalog(live.connection());
    documents = new BulkDocuments(live.connection(), index -> {});
  }

  @Override
  public Sink sink() {
    return sink;
  }

  @Override
  public String liveTarget(Table table) {
    return live.addresses().only(table);
  }

  @Override
  public String newTarget(Table table) {
    String index = addresses.only(table);
    Addresses.checkIndex(index, table);
    return index;
  }

  @Override
  public Mono<State> prepare(Table table) {
    String next = newTarget(table);
    return aliases
        .require(liveTarget(table))
        .flatMap(
            old ->
                old.indices().has(next)
                    ? aliases.allowWrites(next).thenReturn(State.LIVE)
                    // A rebuild that was killed during its swap has left the indices blocked.
                    : aliases
                        .allowWrites(old.target())
                        .then(catalog.describe(next).map(Aliases::requireConcrete).hasElement())
                        .flatMap(
                            exists ->
                                exists ? aliases.allowWrites(next) : aliases.createLike(old, next))
                        .then(live.prepare(next, table))
                        .then(new Scroll(live.connection(), next).someGuards())
                        .flatMap(
                            hits ->
                                hits.isEmpty()
                                    ? live.cleanup().clearTombstones(next).thenReturn(State.EMPTY)
                                    : Mono.just(State.HAS_ROWS)))
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(next));
  }

  /** A guard, and the document that it is about. */
  private record Guarded(Address document, Guard guard) {

    Address in(String index) {
      return new Address(index, document.id(), document.routing());
    }

    boolean isAbove(Documents.Stored other) {
      return !(other instanceof Documents.Found found)
          || found.guard() == null
          || ChangeWrite.isBelow(found.guard(), guard);
    }
  }

  @Override
  public Flux<Map.Entry<String, Guard>> behind(Table table) {
    String old = liveTarget(table);
    String next = newTarget(table);
    Flux<List<Guarded>> rows =
        unscanned(
            table,
            old,
            Scroll.ALL,
            query ->
                new Scroll(live.connection(), old).guards(query).map(hits -> rowsOf(hits, table)));
    return Flux.concat(
            rows,
            unscanned(table, StoredGuards.SIDE_INDEX, of(old), query -> tombstones(query, table)))
        .concatMap(
            page ->
                live.readWhatExists(
                        page.stream()
                            .flatMap(
                                each ->
                                    Stream.of(
                                        each.in(next), StoredGuards.tombstoneOf(each.in(next))))
                            .map(address -> new Lookup(address, false))
                            .toList())
                    .map(
                        read ->
                            IntStream.range(0, page.size())
                                .filter(
                                    i ->
                                        page.get(i).isAbove(read.get(2 * i))
                                            && (page.get(i).guard.deleted()
                                                ? read.get(2 * i) instanceof Documents.Found
                                                : page.get(i).isAbove(read.get(2 * i + 1))))
                                .mapToObj(page::get)
                                .toList()),
            0)
        .concatMapIterable(page -> page, 1)
        .map(each -> Map.entry(each.document.id(), each.guard));
  }

  /** Narrows a scan to the documents that have been written since the same scan last began. */
  private Flux<List<Guarded>> unscanned(
      Table table, String index, Object query, Function<Object, Flux<List<Guarded>>> scan) {
    List<Object> key = List.of(table, index);
    return aliases
        .settledSeqNo(index)
        .flatMapMany(
            settled -> {
              var newer =
                  Map.of("range", Map.of("_seq_no", Map.of("gt", scanned.getOrDefault(key, -1L))));
              return scan.apply(Map.of("bool", Map.of("filter", List.of(query, newer))))
                  .doOnComplete(() -> scanned.put(key, settled));
            });
  }

  private static Object of(String target) {
    return Map.of("term", Map.of("target", target));
  }

  private List<Guarded> rowsOf(List<Scroll.Hit> hits, Table table) {
    List<Guarded> rows = new ArrayList<>();
    for (Scroll.Hit hit : hits) {
      Guard guard = StoredGuards.read(hit.source(), hit.address().index());
      if (guard != null
          && live.addresses().renames().namesOf(table).stream()
              .anyMatch(name -> StoredGuards.isFrom(hit.source(), name))) {
        rows.add(new Guarded(hit.address(), guard));
      }
    }
    return rows;
  }

  private Flux<List<Guarded>> tombstones(Object query, Table table) {
    return new Scroll(live.connection(), StoredGuards.SIDE_INDEX)
        .wholeDocuments(query)
        .map(
            hits -> {
              List<Scroll.Hit> placed = new ArrayList<>();
              for (Scroll.Hit hit : hits) {
                var document =
                    new Address(
                        String.valueOf(JsonPath.at(hit.source(), "target")),
                        String.valueOf(JsonPath.at(hit.source(), "id")),
                        (String) JsonPath.at(hit.source(), "routing"));
                // Leaves out floors, and the routed tombstones of release 0.1.0, which are older
                // than any rebuild.
                if (StoredGuards.tombstoneOf(document).id().equals(hit.address().id())) {
                  placed.add(new Scroll.Hit(document, hit.revision(), hit.source()));
                }
              }
              return rowsOf(placed, table);
            });
  }

  @Override
  public Mono<List<String>> swap(List<Table> tables, Mono<Void> catchUp) {
    Map<String, String> names = new TreeMap<>();
    tables.forEach(table -> names.put(liveTarget(table), newTarget(table)));
    return aliases
        .swap(names, catchUp, Flux.fromIterable(tables).concatMap(this::carryTombstones).then())
        .onErrorMap(
            ServerError.class, error -> error.toSetupFailure(String.join(",", names.keySet())));
  }

  /** Tombstones and floors go by the target's name, which the new index is about to get. */
  private Mono<Void> carryTombstones(Table table) {
    String old = liveTarget(table);
    return tombstones(of(newTarget(table)), table)
        .concatMap(page -> raise(page, old, table), 0)
        .then(
            live.readWhatExists(
                List.of(new Lookup(StoredGuards.floorOf(newTarget(table), table), false))))
        .mapNotNull(read -> read.get(0) instanceof Documents.Found found ? found.guard() : null)
        .flatMap(
            floor ->
                live.cleanup()
                    .raiseFloor(
                        old,
                        Change.builder(table, Operation.TRUNCATE, floor.version())
                            .sourceTime(floor.sourceTime())
                            .build()));
  }

  private Mono<Void> raise(List<Guarded> page, String target, Table table) {
    return live.readWhatExists(
            page.stream()
                .map(each -> new Lookup(StoredGuards.tombstoneOf(each.in(target)), true))
                .toList())
        .flatMap(
            read -> {
              List<Write> writes = new ArrayList<>();
              for (int i = 0; i < page.size(); i++) {
                Address document = page.get(i).in(target);
                if (page.get(i).isAbove(read.get(i))) {
                  writes.add(
                      new Write(
                          StoredGuards.tombstoneOf(document),
                          StoredGuards.tombstone(
                              document,
                              table,
                              page.get(i).guard,
                              StoredGuards.fenceOf(read.get(i))),
                          read.get(i) instanceof Documents.Found found
                              ? found.revision()
                              : new Absent()));
                }
              }
              return documents.write(writes);
            })
        .doOnNext(results -> results.forEach(Cleanup::throwIfFailed))
        .flatMap(
            results ->
                results.stream().anyMatch(Documents.Conflict.class::isInstance)
                    ? raise(page, target, table)
                    : Mono.empty());
  }
}
