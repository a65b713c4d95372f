package io.cdcsink.cli.internal.status;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.util.List;

/** The rules for every request: allowed hosts, read-only methods, and the response's headers. */
record Exchanges(Routes routes, AllowedHosts hosts) implements HttpHandler {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response = answer(exchange);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", response.contentType);
      headers.set("Content-Security-Policy", POLICY);
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Cache-Control", "no-store");
      headers.set("Allow", "GET, HEAD");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(response.status, -1);
      } else {
        exchange.sendResponseHeaders(response.status, response.body.length);
        exchange.getResponseBody().write(response.body);
      }
    }
  }

  private Response answer(HttpExchange exchange) {
    if (!hosts.allows(exchange.getRequestHeaders().getFirst("Host"))) {
      return Response.text(
          403,
          "This run listens on loopback, so ask for it as localhost or 127.0.0.1. To serve other"
              + " names, run it with --listen 0.0.0.0:PORT.");
    }
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      return Response.text(405, "This server is read-only.");
    }
    return routes.get(exchange.getRequestURI().getPath());
  }
}
