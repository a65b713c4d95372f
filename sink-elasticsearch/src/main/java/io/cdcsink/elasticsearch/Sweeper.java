package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.elasticsearch.Documents.Absent;
import io.cdcsink.elasticsearch.Documents.Conflict;
import io.cdcsink.elasticsearch.Documents.Failed;
import io.cdcsink.elasticsearch.Documents.Found;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Place;
import io.cdcsink.elasticsearch.Documents.Revision;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Documents.Write;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Guard;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import reactor.core.publisher.Mono;

/** Removes many documents: a truncate's older rows, and expired tombstones. */
final class Sweeper {
  private static final int PAGE = 2_000;
  private static final String KEEP_ALIVE = "2m";

  private final Connection connection;
  private final Documents documents;

  Sweeper(Connection connection, Documents documents) {
    this.connection = connection;
    this.documents = documents;
  }

  /** Raises the floor first, so that nothing older is written behind the sweep. */
  Mono<Void> truncate(String target, Change truncate) {
    Guard floor = Guard.of(truncate);
    return raiseFloor(target, truncate)
        .then(
            sweep(
                target,
                Map.of("match_all", Map.of()),
                source -> {
                  Guard guard = StoredGuards.read(source, target);
                  return guard != null
                      && StoredGuards.isFrom(source, truncate.table())
                      && Attempt.isBelow(guard, floor);
                }));
  }

  private Mono<Void> raiseFloor(String target, Change truncate) {
    Place place = StoredGuards.floorOf(target, truncate.table());
    return documents
        .read(List.of(new Lookup(place, false)))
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
                          place,
                          StoredGuards.floor(target, truncate.table(), Guard.of(truncate)),
                          condition)));
            })
        .doOnNext(results -> throwIfFailed(results.get(0)))
        .flatMap(
            results ->
                results.get(0) instanceof Conflict ? raiseFloor(target, truncate) : Mono.empty());
  }

  /** Only those of these targets, since other sinks share the side index. */
  Mono<Void> purgeTombstones(Set<String> targets, Instant before) {
    var old = Map.of("range", Map.of("deletedAt", Map.of("lt", before.toEpochMilli())));
    var ours = Map.of("terms", Map.of("target", targets));
    return sweep(
        StoredGuards.SIDE_INDEX,
        Map.of("bool", Map.of("filter", List.of(old, ours))),
        source -> true);
  }

  /** A document that changes meanwhile is left to its writer. */
  private Mono<Void> sweep(String index, Object query, Predicate<Object> doomed) {
    Map<String, Object> search =
        Map.of(
            "query",
            query,
            "size",
            PAGE,
            "sort",
            "_doc",
            "seq_no_primary_term",
            true,
            "_source",
            StoredGuards.FIELD);
    return connection
        .json("POST", List.of(index, "_refresh"), Map.of(), null)
        .doOnNext(Sweeper::checkShards)
        .then(
            connection.json(
                "POST", List.of(index, "_search"), Map.of("scroll", KEEP_ALIVE), search))
        .expand(
            page ->
                hits(page).isEmpty() ? release(page) : delete(index, page, doomed).then(next(page)))
        .then()
        .onErrorMap(
            Refusal.class,
            refusal ->
                refusal.status == 404
                    ? new UnavailableException("a scan of " + index + " was cut off")
                    : refusal.toSetupFailure(index));
  }

  private Mono<Row> next(Row page) {
    return connection.json(
        "POST",
        List.of("_search", "scroll"),
        Map.of(),
        Map.of("scroll", KEEP_ALIVE, "scroll_id", scrollId(page)));
  }

  private Mono<Row> release(Row page) {
    return connection
        .json("DELETE", List.of("_search", "scroll"), Map.of(), Map.of("scroll_id", scrollId(page)))
        .onErrorComplete()
        .then(Mono.empty());
  }

  private Mono<?> delete(String index, Row page, Predicate<Object> doomed) {
    List<Write> deletes =
        hits(page).stream()
            .filter(hit -> doomed.test(requireNonNullElse(ExactJson.at(hit, "_source"), Map.of())))
            .map(
                hit ->
                    new Write(
                        new Place(
                            index,
                            String.valueOf(ExactJson.at(hit, "_id")),
                            (String) ExactJson.at(hit, "_routing")),
                        null,
                        new Revision(number(hit, "_seq_no"), number(hit, "_primary_term"))))
            .toList();
    return documents.write(deletes).doOnNext(results -> results.forEach(Sweeper::throwIfFailed));
  }

  private static List<?> hits(Row page) {
    checkShards(page);
    return ExactJson.at(page, "hits", "hits") instanceof List<?> hits ? hits : List.of();
  }

  /** An answer from only some shards is a 200. */
  private static void checkShards(Row answer) {
    if (number(answer, "_shards", "failed") > 0) {
      throw new UnavailableException("some shards did not answer");
    }
  }

  private static String scrollId(Row page) {
    return String.valueOf(page.get("_scroll_id"));
  }

  private static long number(Object json, String... path) {
    return ((Number) requireNonNull(ExactJson.at(json, path))).longValue();
  }

  private static void throwIfFailed(Object item) {
    if (item instanceof Failed failed) {
      throw failed.cause();
    }
  }
}
