package io.cdcsink.search.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Row;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.search.internal.server.Product;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Asks which index stands behind a target's name. */
public record Catalog(Connection connection) {
  // A request's first line may have 4,096 bytes, and encoding can triple a name.
  private static final int NAME_BYTES_PER_CALL = 1_000;
  private static final int CALLS_IN_FLIGHT = 4;

  /** Empty if there is none. */
  public Mono<IndexDescription> describe(String target) {
    return connection
        .json("GET", List.of(target), Map.of(), null)
        .onErrorComplete(e -> e instanceof ServerError error && error.isMissingIndex())
        .map(indices -> new IndexDescription(target, indices));
  }

  /** Each target's {@link IndexDescription#generation}, or an empty text if it is missing. */
  public Mono<Map<String, String>> generations(Collection<String> targets) {
    return Flux.fromIterable(inCalls(targets))
        .flatMap(this::generationsOf, CALLS_IN_FLIGHT)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue);
  }

  private static List<List<String>> inCalls(Collection<String> targets) {
    List<List<String>> calls = new ArrayList<>();
    int bytes = NAME_BYTES_PER_CALL;
    for (String target : targets) {
      if (bytes >= NAME_BYTES_PER_CALL) {
        calls.add(new ArrayList<>());
        bytes = 0;
      }
      calls.get(calls.size() - 1).add(target);
      bytes += target.getBytes(UTF_8).length + 1;
    }
    return calls;
  }

  private Flux<Map.Entry<String, String>> generationsOf(List<String> targets) {
    return connection
        .json(
            "GET",
            List.of(String.join(",", targets)),
            connection.product() == Product.ELASTICSEARCH
                ? Map.of("features", "aliases,settings", "ignore_unavailable", "true")
                : Map.of("filter_path", "*.aliases,*.settings", "ignore_unavailable", "true"),
            null)
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(targets.get(0)))
        .flatMapIterable(
            indices -> targets.stream().map(t -> Map.entry(t, generation(t, indices))).toList());
  }

  private static String generation(String target, Row indices) {
    return Stream.concat(
            Stream.ofNullable(indices.toMap().get(target)),
            indices.toMap().values().stream()
                .filter(index -> JsonPath.at(index, "aliases", target) != null))
        .map(IndexDescription::generationOf)
        .sorted()
        .collect(joining(","));
  }
}
