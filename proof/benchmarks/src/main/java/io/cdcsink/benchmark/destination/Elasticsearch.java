package io.cdcsink.benchmark.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.opensearch.OpenSearchSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.OpenSearchServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** One Elasticsearch node, which syncs its translog on each request. An index has one shard. */
final class Elasticsearch implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final Map<String, String> SETTINGS =
      Map.of("action.destructive_requires_name", "false");

  private final String kind;
  private final ElasticsearchServer server;

  Elasticsearch() {
    this("elasticsearch", ElasticsearchServer.start(SETTINGS));
  }

  private Elasticsearch(String kind, ElasticsearchServer server) {
    this.kind = kind;
    this.server = server;
  }

  /** OpenSearch answers the same requests. */
  static Elasticsearch openSearch() {
    return new Elasticsearch("opensearch", OpenSearchServer.start(SETTINGS));
  }

  static Sink openSearchSink(String url) {
    return OpenSearchSink.builder(url).build();
  }

  static Sink sink(String url) {
    return ElasticsearchSink.builder(url).build();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of(kind, Map.of("url", url()));
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  public void reset(Workload workload) {
    server.call("DELETE", "/*", "");
    // Mapped beforehand, so that every side has the same fields indexed in the same way.
    String mappings =
        Rows.columns(workload.columns()).stream()
            .map(column -> "\"%s\":{\"type\":\"%s\"}".formatted(column.name(), type(column)))
            .collect(joining(",", "{\"mappings\":{\"properties\":{", "}}}"));
    workload.tableNames().forEach(table -> server.call("PUT", "/" + table, mappings));
  }

  private static String type(Rows.Column column) {
    return switch (column.sqlType()) {
      case "text" -> column.name().equals("address") ? "text" : "keyword";
      case "boolean" -> "boolean";
      default -> "long";
    };
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys) throws IOException {
    JsonNode answer =
        post(
            "/" + table + "/_mget?filter_path=docs._id,docs._source",
            Map.of("ids", keys.stream().map(String::valueOf).toList()));
    Map<Integer, JsonNode> rows = new HashMap<>();
    for (JsonNode document : answer.required("docs")) {
      if (document.has("_source")) {
        rows.put(document.get("_id").asInt(), document.get("_source"));
      }
    }
    return rows;
  }

  /** A scroll in index order unpacks each block of stored fields once, and a get once a row. */
  @Override
  public void forEachRow(Workload workload, BiConsumer<Integer, JsonNode> visitor)
      throws IOException {
    String indices = "/" + (workload.tables() == 1 ? workload.tableOf(0) : "orders_*");
    String filter = "?scroll=1m&filter_path=_scroll_id,hits.hits._id,hits.hits._source";
    server.call("POST", indices + "/_refresh", "");
    JsonNode page =
        post(indices + "/_search" + filter, Map.of("size", ROWS_PER_READ, "sort", "_doc"));
    while (page.has("hits")) {
      for (JsonNode hit : page.get("hits").get("hits")) {
        visitor.accept(hit.get("_id").asInt(), hit.get("_source"));
      }
      page = post("/_search/scroll" + filter, Map.of("scroll_id", page.get("_scroll_id")));
    }
    server.request("DELETE", "/_search/scroll/_all", "");
  }

  private JsonNode post(String path, Map<String, ?> body) throws IOException {
    return JSON.readTree(server.request("POST", path, JSON.writeValueAsString(body)).body());
  }

  @Override
  public long bytes() throws IOException {
    server.call("POST", "/_refresh", "");
    server.call("POST", "/_forcemerge?max_num_segments=1", "");
    server.call("POST", "/_refresh", "");
    server.call("POST", "/_flush", "");
    // The size in _stats is up to ten seconds old.
    String segments = server.request("GET", "/_segments", "").body();
    return JSON.readTree(segments).findValues("size_in_bytes").stream()
        .mapToLong(JsonNode::asLong)
        .sum();
  }

  @Override
  public void close() {
    server.close();
  }
}
