package io.cdcsink.postgres;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.util.List;
import java.util.Map;

class PostgresSinkContractTest extends SinkContract {
  private static final PostgresDatabase DATABASE = PostgresServer.shared().newDatabase();

  @Override
  protected Sink newSink() {
    return PostgresSink.builder(DATABASE.url()).build();
  }

  @Override
  protected void createTable(String table) {
    DATABASE.execute(
        "CREATE TABLE " + table + " (id bigint PRIMARY KEY, name text, body text, amount decimal)");
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return DATABASE.rows(table, List.of("id"));
  }

  @Override
  protected void emptyTable(String table) {
    DATABASE.execute("TRUNCATE " + table);
  }
}
