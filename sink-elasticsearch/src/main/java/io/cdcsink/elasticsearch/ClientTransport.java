package io.cdcsink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.json.JsonpUtils;
import co.elastic.clients.transport.TransportException;
import co.elastic.clients.transport.endpoints.BinaryEndpoint;
import co.elastic.clients.transport.endpoints.BinaryResponse;
import co.elastic.clients.util.BinaryData;
import co.elastic.clients.util.ContentType;
import io.cdcsink.search.internal.http.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.http.util.EntityUtils;
import org.elasticsearch.client.ResponseException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Sends bytes through the user's own client, with its nodes, options and authentication. */
record ClientTransport(ElasticsearchAsyncClient client) implements Transport {
  private static final BinaryEndpoint<Request> ENDPOINT =
      new BinaryEndpoint<>(
          "cdcsink",
          Request::method,
          Request::path,
          request -> Map.of(),
          Request::parameters,
          request -> Map.of(),
          ClientTransport::bodyOf,
          null) {
        // Otherwise the client would take an error for a binary result.
        @Override
        public boolean isError(int status) {
          return status >= 400;
        }
      };

  private static @Nullable Object bodyOf(Request request) {
    ByteBuffer body = request.body();
    return body == null
        ? null
        : BinaryData.of(
            body.array(), body.arrayOffset(), body.limit(), ContentType.APPLICATION_JSON);
  }

  @Override
  public Mono<Response> send(Request request) {
    return Mono.fromFuture(
            () ->
                client
                    ._transport()
                    .performRequestAsync(request, ENDPOINT, client._transportOptions()))
        .flatMap(response -> Mono.fromCallable(() -> read(response)))
        .onErrorResume(
            error -> Mono.fromCallable(() -> responseIn(error)).switchIfEmpty(Mono.error(error)));
  }

  private static Response read(BinaryResponse response) throws IOException {
    try (response) {
      return new Response(200, response.content().readAllBytes(), true);
    }
  }

  /** The client throws for an error status, and for a success that is not Elasticsearch's. */
  private @Nullable Response responseIn(Throwable error) throws IOException {
    if (error instanceof ElasticsearchException answered) {
      String cause = JsonpUtils.toJsonString(answered.error(), client._jsonpMapper());
      return new Response(answered.status(), ("{\"error\":" + cause + "}").getBytes(UTF_8), true);
    } else if (error instanceof ResponseException answered) {
      var response = answered.getResponse();
      return new Response(
          response.getStatusLine().getStatusCode(),
          response.getEntity() == null
              ? new byte[0]
              : EntityUtils.toByteArray(response.getEntity()),
          response.getHeader("X-Elastic-Product") != null);
    }
    return error instanceof TransportException unreadable
        ? new Response(unreadable.statusCode(), new byte[0], false)
        : null;
  }

  @Override
  public String toString() {
    return "your client's address";
  }
}
