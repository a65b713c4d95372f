package io.cdcsink.search.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Json;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.server.JsonPath;
import io.cdcsink.search.internal.server.Product;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.apache.http.ContentTooLongException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Makes calls that fail with a {@link ServerError} or a {@link CdcException}. */
public record Connection(Product product, Transport transport) {

  /** The body of a successful response. Each segment of the path is encoded. */
  public Mono<byte[]> call(
      String method, List<String> path, Map<String, String> parameters, @Nullable ByteBuffer body) {
    return send(method, path, parameters, body).map(this::bodyOf);
  }

  /** Like {@link #call}, with any JSON value as the body. */
  public Mono<Row> json(
      String method, List<String> path, Map<String, String> parameters, @Nullable Object body) {
    ByteBuffer bytes = body == null ? null : ByteBuffer.wrap(Json.of(body).text().getBytes(UTF_8));
    return call(method, path, parameters, bytes)
        .map(answer -> Row.fromJson(new String(answer, UTF_8)))
        .onErrorMap(BadChangeException.class, notJson -> unexpected(200));
  }

  /** Stops if the server is the other product. Needs only the right to see this index. */
  public Mono<Void> checkProduct(String index) {
    return send("GET", List.of(index, "_settings"), Map.of("ignore_unavailable", "true"), null)
        // Through Elastic's client, OpenSearch's answer is a 406 or comes without its body.
        .filter(
            answer ->
                answer.status() == 406
                    || (answer.status() == 200 && (answer.body().length == 0 || isObject(answer))))
        .map(answer -> answer.hasElasticHeader() ? Product.ELASTICSEARCH : Product.OPENSEARCH)
        .filter(found -> found != product)
        .flatMap(
            found ->
                Mono.error(
                    new SetupException(
                        "%s answers as %s does, with%s the header X-Elastic-Product. %s"
                            .formatted(
                                transport,
                                found,
                                found == Product.OPENSEARCH ? "out" : "",
                                found.sinkAdvice()))));
  }

  private Mono<Transport.Response> send(
      String method, List<String> path, Map<String, String> parameters, @Nullable ByteBuffer body) {
    var url = new StringBuilder();
    path.forEach(segment -> url.append('/').append(encode(segment)));
    return transport
        .send(new Transport.Request(method, url.toString(), parameters, body))
        .onErrorMap(error -> !(error instanceof CdcException), this::noResponse);
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private byte[] bodyOf(Transport.Response response) {
    int status = response.status();
    if (status / 100 == 2 && isObject(response)) {
      return response.body();
    }
    Row answer = Row.empty();
    try {
      answer = Row.fromJson(new String(response.body(), UTF_8));
    } catch (BadChangeException notJson) {
      // A proxy's page, of which only the status says anything.
    }
    if (JsonPath.at(answer, "error", "type") != null
        || List.of(401, 403, 408, 413, 429).contains(status)
        || status >= 500) {
      throw ServerError.of(product, status, answer.get("error"));
    }
    throw unexpected(status);
  }

  private static boolean isObject(Transport.Response response) {
    return response.body().length > 0 && response.body()[0] == '{';
  }

  /** For a response that the product would not give. */
  public UnavailableException unexpected(int status) {
    return new UnavailableException(
        "%s answered %d, but not as %s does. Check the URL".formatted(this, status, product));
  }

  private RuntimeException noResponse(Throwable error) {
    if (error instanceof ContentTooLongException) {
      return ServerError.of(product, 413, null);
    } else if (error instanceof SSLException) {
      return new UnavailableException(
          "TLS with %s failed (%s). Check the URL's scheme and caCertificate"
              .formatted(this, error.getMessage()),
          error);
    }
    String why = error instanceof IOException ? error.getMessage() : error.getClass().getName();
    return new UnavailableException(
        "%s does not answer (%s). Check the URL".formatted(this, why), error);
  }

  public Mono<Void> close() {
    return Mono.<Void>fromCallable(
            () -> {
              transport.close();
              return null;
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public String toString() {
    return product + " at " + transport;
  }
}
