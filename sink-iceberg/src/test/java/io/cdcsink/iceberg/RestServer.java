package io.cdcsink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.cdcsink.iceberg.internal.catalog.FolderCatalog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** A REST catalog made of Iceberg's own request handlers, over a folder. Its commits can fail. */
final class RestServer implements AutoCloseable {
  private static final String TABLES = "/v1/namespaces/cdc/tables";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static {
    RESTSerializers.registerAll(JSON);
  }

  /** How many appends are yet to be answered with an error, before or after they are applied. */
  final AtomicInteger appendsToRefuse = new AtomicInteger();

  final AtomicInteger answersToLose = new AtomicInteger();

  /** Runs before the next append is applied. */
  final AtomicReference<Runnable> beforeAppend = new AtomicReference<>();

  private final Catalog catalog;
  private final HttpServer server;
  private boolean hasNamespace;

  private record Answer(int status, Object body) {}

  RestServer(Path folder) throws IOException {
    catalog = new FolderCatalog(folder);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer;
      try {
        answer = answer(exchange);
      } catch (NoSuchTableException e) {
        answer = error(404, "NoSuchTableException");
      } catch (CommitFailedException | AlreadyExistsException e) {
        answer = error(409, e.getClass().getSimpleName());
      }
      byte[] body = JSON.writeValueAsBytes(answer.body);
      boolean isHead = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(answer.status, isHead ? -1 : body.length);
      if (!isHead) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Answer answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (!"Bearer right".equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return error(401, "NotAuthorizedException");
    } else if (path.equals("/v1/config")) {
      return new Answer(200, Map.of("defaults", Map.of(), "overrides", Map.of()));
    } else if (!path.startsWith(TABLES)) {
      hasNamespace |= !body.isEmpty();
      return hasNamespace
          ? new Answer(200, Map.of("namespace", List.of("cdc"), "properties", Map.of()))
          : error(404, "NoSuchNamespaceException");
    } else if (path.equals(TABLES)) {
      return new Answer(
          200,
          CatalogHandlers.createTable(
              catalog, Namespace.of("cdc"), JSON.readValue(body, CreateTableRequest.class)));
    }
    var table = TableIdentifier.of("cdc", path.substring(TABLES.length() + 1));
    return body.isEmpty()
        ? new Answer(
            200, CatalogHandlers.loadTable(catalog, table, RESTCatalogProperties.SnapshotMode.ALL))
        : update(table, body);
  }

  private Answer update(TableIdentifier table, String body) throws IOException {
    boolean isAppend = body.contains("add-snapshot");
    if (isAppend) {
      Optional.ofNullable(beforeAppend.getAndSet(null)).ifPresent(Runnable::run);
    }
    if (isAppend && appendsToRefuse.getAndDecrement() > 0) {
      return error(502, "BadGateway");
    }
    LoadTableResponse updated =
        CatalogHandlers.updateTable(catalog, table, JSON.readValue(body, UpdateTableRequest.class));
    return isAppend && answersToLose.getAndDecrement() > 0
        ? error(504, "GatewayTimeout")
        : new Answer(200, updated);
  }

  private static Answer error(int status, String type) {
    return new Answer(
        status, Map.of("error", Map.of("message", type, "type", type, "code", status)));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
