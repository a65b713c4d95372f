package io.cdcsink.search.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Map;
import reactor.core.publisher.Mono;

/** Works out the headers that prove who sends a request. */
public interface Authentication {
  Authentication NONE = (node, request) -> Mono.just(Map.of());

  /** The node is a scheme, a host and perhaps a port. The request's path includes any prefix. */
  Mono<Map<String, String>> headers(String node, Transport.Request request);

  static Authentication basic(String userAndPassword) {
    return header("Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8)));
  }

  static Authentication apiKey(String encoded) {
    if (!encoded.strip().matches("[\\w+/=-]+")) {
      throw new IllegalArgumentException(
          "An API key must be the base64 text that Elasticsearch calls \"encoded\"");
    }
    return header("ApiKey " + encoded.strip());
  }

  private static Authentication header(String authorization) {
    return (node, request) -> Mono.just(Map.of("Authorization", authorization));
  }
}
