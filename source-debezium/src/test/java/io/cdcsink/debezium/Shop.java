package io.cdcsink.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Described;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.Source;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.assertj.core.api.AbstractThrowableAssert;
import org.awaitility.core.ConditionFactory;

/** A database with a table of items, and a copy of it. */
final class Shop implements AutoCloseable {
  final PostgresDatabase database;
  final MemorySink sink = MemorySink.create();
  final List<String> truncated = new CopyOnWriteArrayList<>();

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
    return copying(source()).start();
  }

  private CdcPipeline copying(DebeziumSource.Builder source) {
    return pipeline(source.build()).filter(new TruncateNoter()).to(sink);
  }

  /** It says that it passes every change, so a pipeline without it is the same pipeline. */
  private final class TruncateNoter implements Predicate<Change>, Described {
    @Override
    public boolean test(Change change) {
      if (change.operation() == Operation.TRUNCATE) {
        truncated.add(change.table().name());
      }
      return true;
    }

    @Override
    public String describe(Table table) {
      return "true";
    }
  }

  static ConditionFactory soon(RunningPipeline run) {
    return soon()
        .failFast(
            () ->
                assertThat(run.health().state())
                    .as("%s", run.health())
                    .isNotEqualTo(Health.State.FAILED));
  }

  void awaitCopy(RunningPipeline run, String... tables) {
    soon(run).untilAsserted(() -> assertCopied(tables));
  }

  /** Reads what has been committed so far. */
  void catchUp(DebeziumSource.Builder source) {
    copying(source.stopAtEnd()).run().block(Duration.ofMinutes(2));
  }

  AbstractThrowableAssert<?, ?> assertStops(DebeziumSource.Builder source) {
    return assertThatThrownBy(() -> catchUp(source)).isInstanceOf(SetupException.class);
  }

  void assertCopied(String... tables) {
    for (String table : tables) {
      assertThat(values(sink.rows(table)))
          .as(table)
          .isEqualTo(values(database.rows(table, List.of("id"))));
    }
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

  /** Tables of three rows, with the columns of items. */
  void create(String... tables) {
    for (String table : tables) {
      database.execute(
          "CREATE TABLE %1$s (id int PRIMARY KEY, stock int); INSERT INTO %1$s VALUES (1, 1), (2, 2), (3, 3)"
              .formatted(table));
    }
  }

  /** Tables whose partitions NAME_low and NAME_high hold two rows each. */
  void createPartitioned(String... tables) {
    for (String table : tables) {
      database.execute(
          """
          CREATE TABLE %1$s (id int PRIMARY KEY, stock int) PARTITION BY RANGE (id);
          CREATE TABLE %1$s_low PARTITION OF %1$s FOR VALUES FROM (0) TO (10);
          CREATE TABLE %1$s_high PARTITION OF %1$s FOR VALUES FROM (10) TO (20);
          INSERT INTO %1$s VALUES (1, 1), (2, 2), (11, 11), (12, 12)
          """
              .formatted(table));
    }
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
