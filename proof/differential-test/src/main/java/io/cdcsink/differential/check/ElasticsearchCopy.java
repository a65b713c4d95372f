package io.cdcsink.differential.check;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcsink.differential.schema.Column;
import io.cdcsink.differential.schema.Table;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The indices that begin with a prefix, read and searched over plain HTTP. */
public final class ElasticsearchCopy implements Copy {
  private final ElasticsearchServer server;
  private final String prefix;

  public ElasticsearchCopy(ElasticsearchServer server, String prefix) {
    this.server = server;
    this.prefix = prefix;
  }

  @Override
  public void check(Table table, List<JsonNode> source, Findings findings) {
    String index = prefix + table.name().toLowerCase(Locale.ROOT);
    call("POST", index + "/_refresh", "");
    List<JsonNode> rows = new ArrayList<>();
    for (JsonNode hit : call("GET", index + "/_search?size=1000", "").at("/hits/hits")) {
      rows.add(Rows.ofDocument(table, ((ObjectNode) hit.path("_source")).without("_cdc")));
    }
    List<JsonNode> expected = source.stream().map(row -> Rows.inDocument(table, row)).toList();
    findings.compare("elasticsearch", table, expected, rows);
    // Searches of wrong documents would only repeat the finding.
    if (!rows.isEmpty() && Set.copyOf(rows).equals(Set.copyOf(expected))) {
      search(index, table, source, findings);
    }
  }

  private void search(String index, Table table, List<JsonNode> source, Findings findings) {
    JsonNode mappings = call("GET", index + "/_mapping", "").path(index).at("/mappings/properties");
    List<Search> searches = new ArrayList<>();
    for (Column column : table.columns()) {
      searches.addAll(Searches.of(column, mappings.path(column.name()), source));
    }
    String requests =
        searches.stream().map(search -> "{}\n" + search.request() + "\n").collect(joining());
    JsonNode responses = call("POST", index + "/_msearch", requests).path("responses");
    for (int i = 0; i < searches.size(); i++) {
      searches.get(i).judge(table, responses.path(i), findings);
    }
  }

  private JsonNode call(String method, String path, String body) {
    return Json.parse(server.request(method, "/" + path, body).body());
  }

  @Override
  public void close() {
    call("GET", prefix + "*/_alias", "")
        .fieldNames()
        .forEachRemaining(index -> call("DELETE", index, ""));
  }
}
