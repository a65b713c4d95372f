package io.cdcsink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.function.BiFunction;

/** Stands before a test server, and may rewrite each request's body or refuse the request. */
final class Proxy implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final HttpServer server;

  /** {@code filter} gives the body to pass on, or null to refuse with this status. */
  Proxy(String target, int refusal, BiFunction<HttpExchange, String, String> filter)
      throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String body =
              filter.apply(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          if (body == null) {
            answer(exchange, refusal, "{\"error\":{\"type\":\"refused\",\"reason\":\"no\"}}");
            return;
          }
          HttpRequest request =
              HttpRequest.newBuilder(URI.create(target + exchange.getRequestURI()))
                  .header("Content-Type", "application/json")
                  .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofString(body))
                  .build();
          var response = client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
          answer(exchange, response.statusCode(), response.body());
        });
    server.start();
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().add("Connection", "close");
      exchange.sendResponseHeaders(status, body.getBytes(UTF_8).length);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
