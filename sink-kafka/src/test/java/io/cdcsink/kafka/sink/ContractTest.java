package io.cdcsink.kafka.sink;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import java.util.Map;

class ContractTest extends SinkContract {
  @Override
  protected Sink newSink() {
    return KafkaSink.builder(Broker.SHARED.servers()).partitions(2).build();
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return Broker.SHARED.rows(table);
  }

  @Override
  protected void emptyTable(String table) {
    Broker.SHARED.delete(table);
  }
}
