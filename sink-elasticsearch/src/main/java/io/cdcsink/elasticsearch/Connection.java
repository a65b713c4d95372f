package io.cdcsink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import co.elastic.clients.transport.endpoints.SimpleEndpoint;
import co.elastic.clients.util.BinaryData;
import co.elastic.clients.util.ContentType;
import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.CdcException;
import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Makes the client's calls as Monos, which fail with a {@link Refusal} or a {@link CdcException}.
 */
final class Connection {
  private final ElasticsearchAsyncClient client;
  private final String description;
  private final Closeable owned;

  Connection(ElasticsearchAsyncClient client, String description, Closeable owned) {
    this.client = client;
    this.description = description;
    this.owned = owned;
  }

  static Connection borrowing(ElasticsearchAsyncClient client) {
    return new Connection(client, "Elasticsearch", () -> {});
  }

  <T> Mono<T> call(Function<ElasticsearchAsyncClient, CompletableFuture<T>> call) {
    return Mono.fromFuture(() -> call.apply(client))
        .onErrorMap(error -> Refusal.from(error, description));
  }

  /**
   * A call whose answer is read as plain JSON. The client's typed answers fail on mappings and
   * settings that it does not know.
   *
   * @param path each segment is encoded, so an index's name stays one name
   */
  Mono<Row> json(
      String method, List<String> path, Map<String, String> parameters, @Nullable Object body) {
    var url = new StringBuilder();
    path.forEach(segment -> SimpleEndpoint.pathEncode(segment, url.append('/')));
    BinaryData bytes =
        body == null
            ? null
            : BinaryData.of(Json.of(body).text().getBytes(UTF_8), ContentType.APPLICATION_JSON);
    var endpoint =
        new SimpleEndpoint<String, Row>(
            "cdcsink",
            request -> method,
            request -> url.toString(),
            request -> Map.of(),
            request -> parameters,
            request -> Map.of(),
            request -> bytes,
            ExactJson.ROW);
    return call(
        open -> open._transport().performRequestAsync("", endpoint, open._transportOptions()));
  }

  Mono<Void> close() {
    return Mono.<Void>fromCallable(
            () -> {
              owned.close();
              return null;
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public String toString() {
    return description;
  }
}
