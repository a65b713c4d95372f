package io.cdcsink.search.internal.index;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.server.JsonPath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Moves a target's name from one index to another. */
public record Aliases(Connection connection) {

  /** Well above the time for which a sink trusts an index, and the revisions it remembers there. */
  private static final Duration SINKS_NOTICE = Duration.ofSeconds(1);

  private static final Set<String> INHERITED_SETTINGS =
      Set.of(
          "number_of_shards",
          "number_of_replicas",
          "auto_expand_replicas",
          "refresh_interval",
          "analysis",
          "similarity",
          "sort",
          "mapping",
          "codec",
          "knn",
          "default_pipeline",
          "final_pipeline",
          "max_result_window",
          "max_ngram_diff",
          "max_shingle_diff",
          "routing_partition_size");

  /** The one index behind a live target's name. */
  public Mono<IndexDescription> require(String target) {
    return new Catalog(connection)
        .describe(target)
        .filter(found -> found.indices().columns().size() == 1 && found.at("data_stream") == null)
        .switchIfEmpty(
            Mono.error(
                () ->
                    new SetupException(
                        "%s is not one index or an alias of one, so there is nothing to swap. To fill a missing index, run: cdcsink backfill PIPELINE.yaml"
                            .formatted(target))));
  }

  public static IndexDescription requireConcrete(IndexDescription index) {
    if (!index.indices().has(index.target())) {
      throw new SetupException(index.target() + " is an alias. Rebuild into an index");
    }
    return index;
  }

  private static String indexOf(IndexDescription target) {
    return target.indices().columns().iterator().next();
  }

  /** Does nothing if the sink chose the old index's mappings, since it will choose them afresh. */
  public Mono<Void> createLike(IndexDescription old, String index) {
    if (new IndexDescription(indexOf(old), old.indices()).canBeCreatedAgain()) {
      return Mono.empty();
    }
    Map<Object, Object> settings = new HashMap<>(object(old.at("settings", "index")));
    settings.keySet().retainAll(INHERITED_SETTINGS);
    return call("PUT", Map.of("settings", settings, "mappings", object(old.at("mappings"))), index)
        .then();
  }

  private static Map<?, ?> object(@Nullable Object json) {
    return json instanceof Map<?, ?> members ? members : Map.of();
  }

  public Mono<Void> allowWrites(String index) {
    return call("PUT", Collections.singletonMap("index.blocks.write", null), index, "_settings")
        .then();
  }

  /** Answers once the writes under way have ended. */
  private Mono<Row> blockWrites(String index) {
    return call("PUT", null, index, "_block", "write").doOnNext(Aliases::requireShards);
  }

  private static void requireShards(Row answer) {
    if (!Objects.equals(answer.get("shards_acknowledged"), true)) {
      throw new UnavailableException("some shards did not answer in time");
    }
  }

  /** A sequence number that every shard has passed; -1 if the server does not tell. */
  public Mono<Long> settledSeqNo(String index) {
    return connection
        .json("GET", List.of(index, "_stats", "docs"), Map.of("level", "shards"), null)
        .map(
            answer ->
                object(answer.get("indices")).values().stream()
                    .flatMap(stats -> object(JsonPath.at(stats, "shards")).values().stream())
                    .flatMap(copies -> ((List<?>) copies).stream())
                    .mapToLong(
                        copy ->
                            JsonPath.at(copy, "seq_no", "global_checkpoint") instanceof Number n
                                ? n.longValue()
                                : -1)
                    .min()
                    .orElse(-1))
        .onErrorReturn(ServerError.class, -1L);
  }

  /**
   * Gives each name to its new index, in one request.
   *
   * @param catchUp runs once the old indices take no writes
   * @param lastStep runs just before that request
   */
  public Mono<List<String>> swap(
      Map<String, String> newByName, Mono<Void> catchUp, Mono<Void> lastStep) {
    return Flux.fromIterable(newByName.keySet())
        .concatMap(this::require)
        .collectList()
        .flatMap(
            olds -> {
              List<Object> actions = new ArrayList<>();
              Mono<List<String>> swap =
                  Flux.fromIterable(olds)
                      .map(Aliases::indexOf)
                      .concatMap(this::blockWrites)
                      .then(catchUp)
                      .thenMany(Flux.fromIterable(newByName.values()))
                      .concatMap(
                          index -> blockWrites(index).then(call("POST", null, index, "_refresh")))
                      .thenMany(Flux.fromIterable(olds))
                      .concatMap(
                          old -> plan(old, requireNonNull(newByName.get(old.target())), actions))
                      .collectList()
                      .delayUntil(
                          notes ->
                              lastStep.then(
                                  Mono.defer(
                                      () -> call("POST", Map.of("actions", actions), "_aliases"))))
                      .delayElement(SINKS_NOTICE);
              Mono<Void> unblock =
                  Flux.concat(
                          Flux.fromIterable(newByName.values()),
                          Flux.fromIterable(olds).map(Aliases::indexOf))
                      .concatMapDelayError(this::allowWrites)
                      .then();
              return Mono.usingWhen(Mono.just(olds), all -> swap, all -> unblock);
            });
  }

  /** Adds the actions that move all the old index's names, and says where the old rows are. */
  private Mono<String> plan(IndexDescription old, String next, List<Object> actions) {
    String index = indexOf(old);
    boolean isConcrete = index.equals(old.target());
    object(old.at("aliases"))
        .forEach(
            (alias, options) -> {
              Map<Object, Object> add = new HashMap<>(object(options));
              add.putAll(Map.of("index", next, "alias", alias));
              actions.add(Map.of("add", add));
              if (!isConcrete) {
                actions.add(Map.of("remove", Map.of("index", index, "alias", alias)));
              }
            });
    if (isConcrete) {
      // An alias can take an index's name only as that index goes.
      actions.add(Map.of("remove_index", Map.of("index", index)));
      actions.add(Map.of("add", Map.of("index", next, "alias", index)));
    }
    return (isConcrete ? cloneOf(index, 1) : Mono.just(index))
        .map(
            kept ->
                "%s is now an alias of index %s. The old rows are kept in index %s."
                    .formatted(old.target(), next, kept));
  }

  private Mono<String> cloneOf(String index, int attempt) {
    String name = index + "-old" + (attempt == 1 ? "" : attempt);
    var writable = Collections.singletonMap("index.blocks.write", null);
    return new Catalog(connection)
        .describe(name)
        .hasElement()
        .flatMap(
            taken ->
                taken
                    ? cloneOf(index, attempt + 1)
                    : call("POST", Map.of("settings", writable), index, "_clone", name)
                        .doOnNext(Aliases::requireShards)
                        .thenReturn(name));
  }

  private Mono<Row> call(String method, @Nullable Object body, String... path) {
    return Mono.defer(() -> connection.json(method, List.of(path), Map.of(), body));
  }
}
