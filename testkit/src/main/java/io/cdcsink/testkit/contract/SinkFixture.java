package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.update;
import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;

/** A new table for each case of the {@link SinkContract}, and the steps that the cases share. */
abstract class SinkFixture {
  String table = "";

  abstract Sink newSink();

  abstract void createTable(String table);

  abstract Map<String, Row> readBack(String table);

  abstract void emptyTable(String table);

  abstract void loseTable(String table);

  @BeforeEach
  protected final void useNewTable() {
    table = "contract_" + UUID.randomUUID().toString().substring(0, 8);
    createTable(table);
  }

  final TestChange named(long id, String name, long version) {
    return update(table, id).at(version).with("name", name);
  }

  final SinkSummary deliver(TestChange... changes) {
    Sink sink = newSink();
    return requireNonNull(CdcPipeline.from(MemorySource.of(changes)).to(sink).run().block())
        .sink(sink.name());
  }

  final Map<String, String> column(String name) {
    Map<String, String> values = new TreeMap<>();
    readBack(table).forEach((id, row) -> values.put(id, String.valueOf(row.text(name))));
    return values;
  }
}
