package io.cdcsink.search.internal.document;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Row;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Revision;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.server.JsonPath;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads all of an index's documents that match a query, as of a refresh. */
public record Scroll(Connection connection, String index) {
  public static final Map<String, Object> ALL = Map.of("match_all", Map.of());

  private static final String KEEP_ALIVE = "5m";

  /** A document, with as much of its source as was asked for. */
  public record Hit(Address address, Revision revision, Object source) {}

  /** With the guard alone as each source. */
  public Flux<List<Hit>> guards(Object query) {
    return pages(query, StoredGuards.FIELD, 2_000);
  }

  /** Like {@link #guards}, for the first few. */
  public Mono<List<Hit>> someGuards() {
    return refresh()
        .then(
            connection.json(
                "POST", List.of(index, "_search"), Map.of(), search(ALL, StoredGuards.FIELD, 100)))
        .map(page -> hits(page).stream().map(this::toHit).toList())
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(index));
  }

  public Flux<List<Hit>> wholeDocuments(Object query) {
    return pages(query, true, 100);
  }

  private static Map<String, Object> search(Object query, Object source, int size) {
    return Map.of(
        "query",
        query,
        "size",
        size,
        "sort",
        "_doc",
        "seq_no_primary_term",
        true,
        "_source",
        source);
  }

  private Mono<Row> refresh() {
    return connection
        .json("POST", List.of(index, "_refresh"), Map.of(), null)
        .doOnNext(Scroll::checkShards);
  }

  private Flux<List<Hit>> pages(Object query, Object source, int size) {
    Map<String, Object> search = search(query, source, size);
    return refresh()
        .then(
            connection.json(
                "POST", List.of(index, "_search"), Map.of("scroll", KEEP_ALIVE), search))
        .expand(page -> hits(page).isEmpty() ? release(page) : next(page))
        .map(page -> hits(page).stream().map(this::toHit).toList())
        .onErrorMap(
            ServerError.class,
            error ->
                error.status == 404
                    ? new UnavailableException("a scan of " + index + " was cut off")
                    : error.toSetupFailure(index));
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

  private Hit toHit(Object hit) {
    return new Hit(
        new Address(
            index, String.valueOf(JsonPath.at(hit, "_id")), (String) JsonPath.at(hit, "_routing")),
        new Revision(number(hit, "_seq_no"), number(hit, "_primary_term")),
        requireNonNullElse(JsonPath.at(hit, "_source"), Map.of()));
  }

  private static List<?> hits(Row page) {
    checkShards(page);
    return JsonPath.at(page, "hits", "hits") instanceof List<?> hits ? hits : List.of();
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
    return ((Number) requireNonNull(JsonPath.at(json, path))).longValue();
  }
}
