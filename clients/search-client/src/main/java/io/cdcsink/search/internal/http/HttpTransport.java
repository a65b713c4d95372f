package io.cdcsink.search.internal.http;

import io.cdcsink.internal.shared.Tls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import org.apache.http.HttpHost;
import org.apache.http.HttpResponse;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.entity.ContentType;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClients;
import org.apache.http.message.BasicHttpEntityEnclosingRequest;
import org.apache.http.nio.entity.NByteArrayEntity;
import org.apache.http.ssl.SSLContexts;
import org.apache.http.util.EntityUtils;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Sends requests to the nodes in turn, and passes over a node that has just failed. */
final class HttpTransport implements Transport {
  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int SOCKET_TIMEOUT_MS = 60_000;
  private static final int MAX_CONNECTIONS = 256;
  private static final long AVOIDED_NANOS = Duration.ofMinutes(1).toNanos();

  private final Endpoint endpoint;
  private final CloseableHttpAsyncClient http;
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicLongArray avoidedUntil;

  HttpTransport(Endpoint endpoint) {
    this.endpoint = endpoint;
    long[] now = new long[endpoint.nodes().size()];
    Arrays.fill(now, System.nanoTime());
    avoidedUntil = new AtomicLongArray(now);
    Path authorities = endpoint.caCertificate();
    http =
        HttpAsyncClients.custom()
            .setSSLContext(
                authorities == null ? SSLContexts.createSystemDefault() : Tls.trusting(authorities))
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setConnectTimeout(CONNECT_TIMEOUT_MS)
                    .setSocketTimeout(SOCKET_TIMEOUT_MS)
                    .setRedirectsEnabled(false)
                    .setAuthenticationEnabled(false)
                    .setNormalizeUri(false)
                    .build())
            .disableCookieManagement()
            .disableConnectionState()
            .setMaxConnPerRoute(MAX_CONNECTIONS)
            .setMaxConnTotal(MAX_CONNECTIONS)
            .build();
    http.start();
  }

  @Override
  public Mono<Response> send(Request request) {
    String path = endpoint.pathPrefix() + request.path();
    var prefixed = new Request(request.method(), path, request.parameters(), request.body());
    return Mono.defer(() -> send(prefixed, endpoint.nodes().size()));
  }

  private Mono<Response> send(Request request, int triesLeft) {
    int number = nextNode();
    HttpHost node = endpoint.nodes().get(number);
    Supplier<Mono<Response>> elsewhere =
        () -> {
          avoidedUntil.set(number, System.nanoTime() + AVOIDED_NANOS);
          return triesLeft > 1 ? send(request, triesLeft - 1) : Mono.empty();
        };
    return endpoint
        .authentication()
        .headers(node.toURI(), request)
        .flatMap(headers -> Mono.<Response>create(sink -> execute(node, request, headers, sink)))
        .map(
            response ->
                isNodeDown(response)
                    ? elsewhere.get().defaultIfEmpty(response)
                    : Mono.just(response))
        .onErrorResume(
            IOException.class, e -> Mono.just(elsewhere.get().switchIfEmpty(Mono.error(e))))
        .flatMap(response -> response);
  }

  private static boolean isNodeDown(Response response) {
    return response.status() >= 502 && response.status() <= 504;
  }

  private int nextNode() {
    int count = avoidedUntil.length();
    int first = Math.floorMod(turn.getAndIncrement(), count);
    for (int i = 0; i < count; i++) {
      if (System.nanoTime() - avoidedUntil.get((first + i) % count) >= 0) {
        return (first + i) % count;
      }
    }
    return first;
  }

  private void execute(
      HttpHost node, Request request, Map<String, String> headers, MonoSink<Response> sink) {
    var query = new StringJoiner("&", "?", "").setEmptyValue("");
    request.parameters().forEach((name, value) -> query.add(name + "=" + Connection.encode(value)));
    var message = new BasicHttpEntityEnclosingRequest(request.method(), request.path() + query);
    headers.forEach(message::setHeader);
    ByteBuffer body = request.body();
    if (body != null) {
      message.setEntity(
          new NByteArrayEntity(
              body.array(), body.arrayOffset(), body.limit(), ContentType.APPLICATION_JSON));
    }
    Future<?> call = http.execute(node, message, new Callback(sink));
    sink.onCancel(() -> call.cancel(true));
  }

  private record Callback(MonoSink<Response> sink) implements FutureCallback<HttpResponse> {
    @Override
    public void completed(HttpResponse response) {
      try {
        sink.success(
            new Response(
                response.getStatusLine().getStatusCode(),
                response.getEntity() == null
                    ? new byte[0]
                    : EntityUtils.toByteArray(response.getEntity()),
                response.containsHeader("X-Elastic-Product")));
      } catch (IOException e) {
        sink.error(e);
      }
    }

    @Override
    public void failed(Exception e) {
      sink.error(e);
    }

    @Override
    public void cancelled() {
      // Reaches a subscriber only if the client was closed under the request.
      sink.success(new Response(503, new byte[0], false));
    }
  }

  @Override
  public void close() throws IOException {
    http.close();
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
