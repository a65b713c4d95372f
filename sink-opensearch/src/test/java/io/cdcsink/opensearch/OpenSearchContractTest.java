package io.cdcsink.opensearch;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import io.cdcsink.testkit.server.OpenSearchServer;
import java.util.Map;

class OpenSearchContractTest extends SinkContract {
  private static final OpenSearchServer server = OpenSearchServer.shared();

  @Override
  protected Sink newSink() {
    return OpenSearchSink.builder(server.url()).build();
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
