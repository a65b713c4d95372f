package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.source.Source;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ConditionFactory;

/** A database with a table of items, and a copy of it. */
final class Shop implements AutoCloseable {
  final PostgresDatabase database;
  final MemorySink sink = MemorySink.create();

  Shop(PostgresServer server, int items) {
    database = server.newDatabase();
    database.execute(
        "CREATE TABLE items (id int PRIMARY KEY, stock int DEFAULT 7);"
            + "INSERT INTO items SELECT n, 0 FROM generate_series(1, %d) n".formatted(items));
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(90));
  }

  DebeziumSource.Builder source() {
    return DebeziumSource.builder(database.url()).slot(database.name());
  }

  static CdcPipeline.Builder pipeline(Source source) {
    return CdcPipeline.from(source)
        .checkpointInterval(Duration.ofMillis(50))
        .shutdownTimeout(Duration.ofMillis(200));
  }

  RunningPipeline start() {
    return pipeline(source().build()).to(sink).start();
  }

  static ConditionFactory soon(RunningPipeline run) {
    return soon()
        .failFast(
            () ->
                assertThat(run.health().state())
                    .as("%s", run.health())
                    .isNotEqualTo(Health.State.FAILED));
  }

  void awaitCopy(RunningPipeline run, String table) {
    soon(run)
        .untilAsserted(
            () ->
                assertThat(values(sink.rows(table)))
                    .isEqualTo(values(database.rows(table, List.of("id")))));
  }

  private static Map<String, Object> values(Map<String, Row> rows) {
    Map<String, Object> values = new TreeMap<>();
    rows.forEach((id, row) -> values.put(id, String.valueOf(row.text("stock"))));
    return values;
  }

  List<Change> sent(Operation operation) {
    return sink.batches().stream()
        .flatMap(batch -> batch.changes().stream())
        .filter(change -> change.operation() == operation)
        .toList();
  }

  long slotLsn() {
    return number(
        "SELECT confirmed_flush_lsn - '0/0' n FROM pg_replication_slots WHERE database = current_database()");
  }

  long logEnd() {
    return number("SELECT pg_current_wal_insert_lsn() - '0/0' n");
  }

  private long number(String select) {
    return Long.parseLong(database.query(select).get(0).text("n"));
  }

  void dropSlot() {
    soon()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                database.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                        + " WHERE database = current_database()"));
  }

  @Override
  public void close() {
    dropSlot();
  }
}
