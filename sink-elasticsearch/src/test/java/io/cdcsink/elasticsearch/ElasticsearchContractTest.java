package io.cdcsink.elasticsearch;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.util.Map;

class ElasticsearchContractTest extends SinkContract {
  private static final ElasticsearchServer server = ElasticsearchServer.shared();

  @Override
  protected Sink newSink() {
    return ElasticsearchSink.builder(server.url()).build();
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return server.rows(table);
  }

  @Override
  protected void emptyTable(String table) {
    server.call("DELETE", "/" + table, "");
  }
}
