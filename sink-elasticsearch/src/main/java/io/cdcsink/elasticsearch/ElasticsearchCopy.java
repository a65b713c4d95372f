package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Place;
import io.cdcsink.elasticsearch.Documents.Revision;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Documents.Write;
import io.cdcsink.internal.shared.JsonRows;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What an {@link ElasticsearchSink} holds. A target is an index or an alias. */
record ElasticsearchCopy(Supplier<Session> session) implements Copy {

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return Mono.defer(() -> read(session.get(), batch.changes()));
  }

  private static Mono<List<Found>> read(Session open, List<Change> changes) {
    List<Lookup> lookups = new ArrayList<>();
    Map<Place, Integer> floors = new HashMap<>();
    for (Change change : changes) {
      Place place = open.places().of(change);
      Places.checkIndex(place.index(), change.table());
      lookups.add(new Lookup(place, change.after() != null));
      lookups.add(new Lookup(StoredGuards.tombstoneOf(place), false));
    }
    int[] floorAt = new int[changes.size()];
    for (int i = 0; i < floorAt.length; i++) {
      Place floor =
          StoredGuards.floorOf(lookups.get(2 * i).place().index(), changes.get(i).table());
      if (floors.putIfAbsent(floor, lookups.size()) == null) {
        lookups.add(new Lookup(floor, false));
      }
      floorAt[i] = requireNonNull(floors.get(floor));
    }
    Set<String> missingIndices = ConcurrentHashMap.newKeySet();
    return new ClientDocuments(open.connection(), missingIndices::add)
        .read(lookups)
        .map(
            read ->
                IntStream.range(0, changes.size())
                    .mapToObj(
                        i -> {
                          Place place = lookups.get(2 * i).place();
                          return missingIndices.contains(place.index())
                              ? new Found(
                                  null,
                                  null,
                                  List.of(),
                                  guard(read.get(2 * i + 1)),
                                  guard(read.get(floorAt[i])))
                              : found(
                                  changes.get(i),
                                  place,
                                  read.get(2 * i),
                                  read.get(2 * i + 1),
                                  read.get(floorAt[i]));
                        })
                    .toList());
  }

  private static Found found(
      Change change, Place place, Stored document, Stored tombstone, Stored floor) {
    Guard own = guard(document);
    Guard guard = own != null ? own : guard(tombstone);
    return document instanceof Documents.Found stored
        ? new Found(
            place.index(),
            id(place),
            JsonRows.differences(
                StoredRows.withAllowedNumbers(StoredRows.withAllowedNames(change)), stored.row()),
            guard,
            guard(floor))
        : new Found(place.index(), null, List.of(), guard, guard(floor));
  }

  private static @Nullable Guard guard(Stored stored) {
    Sweeper.throwIfFailed(stored);
    return stored instanceof Documents.Found found ? found.guard() : null;
  }

  private static String id(Place place) {
    return place.index()
        + "/"
        + place.id()
        + (place.routing() == null ? "" : "?routing=" + place.routing());
  }

  @Override
  public Flux<Entry> scan(String index, Set<Table> tables) {
    return Flux.defer(() -> new Scroll(session.get().connection(), index).guards(Scroll.ALL))
        .concatMapIterable(hits -> hits, 1)
        .map(
            hit ->
                new Entry(
                    id(hit.place()),
                    Json.of(
                            Arrays.asList(
                                hit.place().id(),
                                hit.place().routing(),
                                hit.revision().seqNo(),
                                hit.revision().primaryTerm()))
                        .text(),
                    isForeign(hit.source(), tables)));
  }

  private boolean isForeign(Object source, Set<Table> tables) {
    return ExactJson.at(source, StoredGuards.FIELD, "table") != null
        && tables.stream()
            .flatMap(table -> session.get().places().renames().namesOf(table).stream())
            .noneMatch(table -> StoredGuards.isFrom(source, table));
  }

  @Override
  public Mono<Void> remove(String index, List<Entry> entries) {
    return Mono.defer(
        () ->
            session
                .get()
                .sweeper()
                .write(entries.stream().map(entry -> delete(index, entry)).toList()));
  }

  private static Write delete(String index, Entry entry) {
    var parts = (List<?>) requireNonNull(Json.parse(entry.revision()).value());
    return new Write(
        new Place(index, (String) parts.get(0), (String) parts.get(1)),
        null,
        new Revision((Long) parts.get(2), (Long) parts.get(3)));
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return Mono.defer(() -> session.get().clearGuards(table));
  }
}
