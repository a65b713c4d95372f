package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostRowsTest {
  private static final String LOCKS_OF_LIVE =
      "SELECT 1 AS held FROM pg_locks WHERE relation = 'live'::regclass";

  private final PostgresDatabase db = PostgresServer.shared().newDatabase();
  private final PostgresDatabase admin = PostgresServer.shared().database("postgres");
  private final MemorySource source =
      MemorySource.unbounded().add(row(1, 1, "a"), row(2, 2, "b"), row(11, 3, "c"));

  private static TestChange row(int id, long version, String body) {
    return update("t", id).at(version).with("body", body);
  }

  @BeforeEach
  void createTables() {
    db.execute(
        """
        CREATE TABLE t (id numeric PRIMARY KEY, body text) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
        CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20);
        CREATE TABLE totals AS SELECT 0 AS n""");
  }

  private CdcPipeline pipeline() {
    Sink counter =
        PostgresHandlerSink.builder(db.url())
            .name("counter")
            .handler(
                (changes, transaction) ->
                    transaction
                        .createStatement("UPDATE totals SET n = n + $1")
                        .bind(0, changes.size())
                        .execute())
            .build();
    return CdcPipeline.from(source)
        .dedupe()
        .checkpointInterval(Duration.ofMillis(50))
        .to(PostgresSink.builder(db.url()).build(), counter);
  }

  private List<String> state() {
    return db
        .query("SELECT id || body AS s FROM t UNION ALL SELECT 'n=' || n FROM totals ORDER BY 1")
        .stream()
        .map(row -> row.text("s"))
        .toList();
  }

  private void awaitCommitted(int records) {
    await().atMost(Duration.ofMinutes(1)).until(() -> source.committed() == records);
  }

  private void withNoConnection(String... statements) {
    admin.execute("ALTER DATABASE " + db.name() + " ALLOW_CONNECTIONS false");
    admin.query(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '%s'"
            .formatted(db.name()));
    List.of(statements).forEach(sql -> admin.execute(sql.replace("DB", db.name())));
    admin.execute("ALTER DATABASE " + db.name() + " ALLOW_CONNECTIONS true");
  }

  @Test
  void aRestoredDatabaseIsBroughtUpToDateAndItsHandlerCountsOnce() {
    try (RunningPipeline running = pipeline().start()) {
      awaitCommitted(3);
      assertThat(running.health().isUp()).isTrue();
    }
    withNoConnection("CREATE DATABASE DB_backup TEMPLATE DB");
    source.add(row(1, 4, "new"), delete("t", 2).at(5)).end();
    pipeline().run().block();
    withNoConnection("DROP DATABASE DB", "ALTER DATABASE DB_backup RENAME TO DB");
    source.add(row(1, 6, UNCHANGED));

    assertThat(pipeline().run().block().records()).isEqualTo(3);
    assertThat(state()).containsExactly("11c", "1new", "n=6");
  }

  @Test
  void aRowThatARebuiltTableHasAlreadyDeletedIsNoLoss() {
    db.execute("CREATE TABLE live (id int PRIMARY KEY); CREATE TABLE next (id int PRIMARY KEY)");
    Change insert = update("live", 1).at(1).toChange();
    Sink sink = PostgresSink.builder(db.url()).build();
    RowProbe probe = sink.marks().probe();
    sink.open().block();
    try {
      sink.write(new Batch(List.of(insert, delete("next", 1).at(2).toChange()))).block();
      List<RowProbe.Witness> witnesses = probe.locate(List.of(insert)).block();
      var swap = CompletableFuture.runAsync(this::swapOnceAReaderWaits);
      await().atMost(Duration.ofMinutes(1)).until(() -> !db.query(LOCKS_OF_LIVE).isEmpty());

      RowProbe.Stored found = probe.find(witnesses).block().get(0);

      swap.join();
      assertThat(found.deletion()).isNotNull();
    } finally {
      sink.close().block();
    }
  }

  private void swapOnceAReaderWaits() {
    db.execute(
        """
        SET statement_timeout = '1min';
        DO $$ BEGIN
          LOCK live;
          WHILE NOT EXISTS (%s AND NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP;
          ALTER TABLE live RENAME TO old; ALTER TABLE next RENAME TO live;
          UPDATE cdcsink.targets SET name = replace(name, 'live', 'old');
          UPDATE cdcsink.targets SET name = replace(name, 'next', 'live');
        END $$"""
            .formatted(LOCKS_OF_LIVE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUNCATE t", "TRUNCATE low"})
  void aTableTruncatedUnderAnIdlePipelineIsRefilled(String truncate) {
    source.add(row(1, 4, UNCHANGED));
    try (RunningPipeline running = pipeline().start()) {
      awaitCommitted(4);
      db.execute(truncate);

      await().atMost(Duration.ofSeconds(30)).until(() -> state().size() == 4);
      assertThat(running.summary().sink("counter").read()).isEqualTo(4);
    }
    assertThat(state()).containsExactly("11c", "1a", "2b", "n=4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"VACUUM FULL t", "DROP TABLE low"})
  void maintenanceIsNoLoss(String statement) {
    source.end();
    pipeline().run().block();
    db.execute(statement);

    assertThat(pipeline().run().block().records()).isZero();
  }

  @Test
  void aCopyThatWasFilledWithoutMarksGainsThem() {
    Sink real = PostgresSink.builder(db.url()).build();
    Sink withoutMarks =
        (Sink)
            Proxy.newProxyInstance(
                Sink.class.getClassLoader(),
                new Class<?>[] {Sink.class},
                (proxy, method, args) ->
                    method.getName().equals("marks") ? null : method.invoke(real, args));
    CdcPipeline.from(source.end()).to(withoutMarks).run().block();
    db.execute("DROP TABLE cdcsink.marks");
    assertThat(CdcPipeline.from(source).to(real).run().block().records()).isZero();

    db.execute("TRUNCATE t");
    CdcPipeline.from(source).to(real).run().block();

    assertThat(state()).containsExactly("11c", "1a", "2b", "n=0");
  }

  @Test
  void aHandlerThatLostItsIdsStopsRatherThanCountTwice() {
    source.end();
    pipeline().run().block();
    db.execute("DROP SCHEMA cdcsink CASCADE");

    assertThatThrownBy(() -> pipeline().run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("Sink counter", "which changes have had their effects");
    assertThat(state()).contains("n=3");
  }

  @Test
  void aSecondShardsTableOfTheSameNameStopsInALaterRun() {
    source.end();
    pipeline().run().block();
    source.add(row(1, 9, "other").schema("shard_2"));

    assertThatThrownBy(() -> pipeline().run().block())
        .hasMessageContainingAll("public.t", "shard_2.t", "would overwrite each other");
    assertThat(state()).contains("1a");
  }
}
