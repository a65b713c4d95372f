package io.cdcsink.search.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.Documents.Absent;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Conflict;
import io.cdcsink.search.internal.guard.Documents.Failed;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Stored;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.sink.Guard;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Changes many documents: removes a truncate's older rows or expired tombstones, or clears guards.
 */
public record Cleanup(Connection connection, Documents documents, Renames renames) {

  /** Raises the floor first, so that nothing older is written behind the sweep. */
  public Mono<Void> truncate(String target, Change truncate) {
    return raiseFloor(target, truncate)
        .then(
            sweep(
                target,
                Scroll.ALL,
                source -> {
                  Guard guard = StoredGuards.read(source, target);
                  return guard != null
                      && isFrom(source, truncate.table())
                      && !guard.refuses(truncate);
                }));
  }

  public Mono<Void> raiseFloor(String target, Change truncate) {
    Address address = StoredGuards.floorOf(target, truncate.table());
    return documents
        .read(List.of(new Lookup(address, false)))
        .flatMap(
            read -> {
              Stored last = read.get(0);
              throwIfFailed(last);
              if (last instanceof Found found
                  && found.guard() != null
                  && found.guard().refuses(truncate)) {
                return Mono.empty();
              }
              var condition = last instanceof Found found ? found.revision() : new Absent();
              return documents.write(
                  List.of(
                      new Write(
                          address,
                          StoredGuards.floor(target, truncate.table(), Guard.of(truncate)),
                          condition)));
            })
        .doOnNext(results -> throwIfFailed(results.get(0)))
        .flatMap(
            results ->
                results.get(0) instanceof Conflict ? raiseFloor(target, truncate) : Mono.empty());
  }

  /** Purges only the tombstones of these targets, since other sinks share the side index. */
  public Mono<Void> purgeTombstones(Set<String> targets, Instant before) {
    var old = Map.of("range", Map.of("deletedAt", Map.of("lt", before.toEpochMilli())));
    var ours = Map.of("terms", Map.of("target", targets));
    return sweep(
        StoredGuards.SIDE_INDEX,
        Map.of("bool", Map.of("filter", List.of(old, ours))),
        source -> true);
  }

  /** Rewrites the table's documents without their guards, and removes its tombstones and floor. */
  public Mono<Void> clearGuards(String target, Table table) {
    Predicate<Object> ofTable =
        source -> JsonPath.at(source, StoredGuards.FIELD) != null && isFrom(source, table);
    return new Scroll(connection, target)
        .wholeDocuments(Scroll.ALL)
        .concatMap(
            hits ->
                write(
                    hits.stream()
                        .filter(hit -> ofTable.test(hit.source()))
                        .map(Cleanup::withoutGuard)
                        .toList()),
            0)
        .then(sweep(StoredGuards.SIDE_INDEX, Map.of("term", Map.of("target", target)), ofTable));
  }

  /** Removes all of a target's tombstones and floors. */
  public Mono<Void> clearTombstones(String target) {
    return sweep(StoredGuards.SIDE_INDEX, Map.of("term", Map.of("target", target)), source -> true);
  }

  private boolean isFrom(Object source, Table table) {
    return renames.namesOf(table).stream().anyMatch(name -> StoredGuards.isFrom(source, name));
  }

  private static Write withoutGuard(Scroll.Hit hit) {
    Map<Object, Object> row = new LinkedHashMap<>((Map<?, ?>) hit.source());
    if (row.remove(StoredGuards.FIELD) instanceof Map<?, ?> own) {
      Map<Object, Object> kept = new LinkedHashMap<>(own);
      kept.keySet().retainAll(StoredGuards.FOR_SEARCH);
      if (!kept.isEmpty()) {
        row.put(StoredGuards.FIELD, kept);
      }
    }
    return new Write(
        hit.address(), ByteBuffer.wrap(Json.of(row).text().getBytes(UTF_8)), hit.revision());
  }

  private Mono<Void> sweep(String index, Object query, Predicate<Object> isRemoved) {
    return new Scroll(connection, index)
        .guards(query)
        .concatMap(
            hits ->
                write(
                    hits.stream()
                        .filter(hit -> isRemoved.test(hit.source()))
                        .map(hit -> new Write(hit.address(), null, hit.revision()))
                        .toList()),
            0)
        .then();
  }

  /** A document to remove if it still has this revision, and the tombstone to leave, if any. */
  public record Removal(
      Address address, Documents.Revision revision, Table table, @Nullable Guard tombstone) {}

  /** As for any delete, the tombstone comes first, and names the delete's {@code _version}. */
  public Mono<Void> remove(List<Removal> removals) {
    List<Lookup> lookups = new ArrayList<>();
    for (Removal removal : removals) {
      lookups.add(new Lookup(removal.address, false));
      lookups.add(new Lookup(StoredGuards.tombstoneOf(removal.address), false));
    }
    return documents
        .read(lookups)
        .flatMap(
            read -> {
              read.forEach(Cleanup::throwIfFailed);
              List<Write> tombstones = new ArrayList<>();
              List<Write> deletes = new ArrayList<>();
              for (int i = 0; i < removals.size(); i++) {
                Removal removal = removals.get(i);
                if (read.get(2 * i) instanceof Found found
                    && found.revision().equals(removal.revision)) {
                  deletes.add(new Write(removal.address, null, removal.revision));
                  Stored last = read.get(2 * i + 1);
                  long fence = Math.max(found.version() + 1, StoredGuards.fenceOf(last));
                  if (removal.tombstone != null) {
                    tombstones.add(
                        new Write(
                            StoredGuards.tombstoneOf(removal.address),
                            StoredGuards.tombstone(
                                removal.address, removal.table, removal.tombstone, fence),
                            last instanceof Found older ? older.revision() : new Absent()));
                  }
                }
              }
              return write(tombstones).then(Mono.defer(() -> write(deletes)));
            });
  }

  /** A document that has changed meanwhile is left to its writer. */
  public Mono<Void> write(List<Write> writes) {
    return documents
        .write(writes)
        .doOnNext(results -> results.forEach(Cleanup::throwIfFailed))
        .then();
  }

  public static void throwIfFailed(Object item) {
    if (item instanceof Failed failed) {
      throw failed.cause();
    }
  }
}
