package io.cdcsink.cli.internal.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.RunningPipeline;
import io.cdcsink.status.Health;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Predicate;

/** Maps each path to its response. */
record Routes(RunningPipeline running, PrometheusMeterRegistry metrics, PageData page) {

  Response get(String path) {
    return switch (path) {
      case "/metrics", "/metrics/" ->
          new Response(200, "text/plain; version=0.0.4", metrics.scrape().getBytes(UTF_8));
      case "/health", "/health/", "/health/ready", "/health/ready/" -> health(Health::isReady);
      // A restart mends no outage, and costs the group a rebalance.
      case "/health/live", "/health/live/" -> health(Health::isLive);
      case "/" -> file("index.html", "text/html");
      case "/page.css" -> file("page.css", "text/css");
      case "/page.js", "/chart.js", "/dom.js", "/problems.js", "/words.js" ->
          file(path.substring(1), "text/javascript");
      case "/icon.svg" -> file("icon.svg", "image/svg+xml");
      case "/page.json" -> Response.json(200, page.now());
      default -> Response.text(404, "Nothing is here. Try /, /metrics, /health or /health/live.");
    };
  }

  private Response health(Predicate<Health> passes) {
    Health health = running.health();
    return Response.json(passes.test(health) ? 200 : 503, page.of(health));
  }

  private static Response file(String name, String contentType) {
    try (InputStream in = requireNonNull(Routes.class.getResourceAsStream(name), name)) {
      return new Response(200, contentType, in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
