package io.cdcsink.benchmark.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Rows;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Elasticsearch node, which syncs its translog on each request. An index has one shard. */
final class Elasticsearch implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ElasticsearchServer server =
      ElasticsearchServer.start(Map.of("action.destructive_requires_name", "false"));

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
    String ids =
        JSON.writeValueAsString(Map.of("ids", keys.stream().map(String::valueOf).toList()));
    String answer =
        server
            .request("POST", "/" + table + "/_mget?filter_path=docs._id,docs._source", ids)
            .body();
    Map<Integer, JsonNode> rows = new HashMap<>();
    for (JsonNode document : JSON.readTree(answer).required("docs")) {
      if (document.has("_source")) {
        rows.put(document.get("_id").asInt(), document.get("_source"));
      }
    }
    return rows;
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
