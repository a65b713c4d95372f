package io.cdcsink.testkit;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import java.util.Map;

class MemorySinkTest extends SinkContract {
  private final MemorySink sink = MemorySink.create();

  @Override
  protected Sink newSink() {
    return sink;
  }

  @Override
  protected Map<String, Row> readBack(String table) {
    return sink.rows(table);
  }

  @Override
  protected void emptyTable(String table) {
    sink.removeRows();
  }
}
