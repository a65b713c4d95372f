package io.cdcsink.debezium;

import static io.cdcsink.debezium.Shop.pipeline;
import static io.cdcsink.debezium.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.PostgresServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class DebeziumSourceTest {
  private final PostgresServer server = PostgresServer.shared();

  @Test
  void convergesUnderConcurrentWritesAcrossRestartsOfThePipelineAndTheServer() {
    try (var own = PostgresServer.start(Map.of())) {
      var shop = new Shop(own, 200);
      var writing = new AtomicBoolean(true);
      List<CompletableFuture<Void>> writers =
          IntStream.range(0, 3)
              .mapToObj(
                  seed ->
                      CompletableFuture.runAsync(
                          () -> write(shop, new Random(seed), writing),
                          task -> new Thread(task).start()))
              .toList();
      try {
        try (RunningPipeline run = shop.start()) {
          soon().until(() -> shop.sent(Operation.UPDATE).size() > 50);
        }
        int snapshotRows = shop.sent(Operation.SNAPSHOT).size();
        try (RunningPipeline run = shop.start()) {
          soon().until(() -> run.summary().records() > 50);
          own.kill();
          soon().until(() -> run.health().state() == Health.State.DOWN);
          own.restart();
          soon().until(() -> run.health().isUp());
          writing.set(false);
          writers.forEach(CompletableFuture::join);
          shop.database.execute("INSERT INTO items VALUES (-1, 1)");
          shop.awaitCopy(run, "items");
        }
        assertThat(shop.sent(Operation.SNAPSHOT)).hasSize(snapshotRows).isNotEmpty();
      } finally {
        writing.set(false);
      }
    }
  }

  private static void write(Shop shop, Random random, AtomicBoolean writing) {
    while (writing.get()) {
      try (Connection connection = shop.database.connect();
          Statement statement = connection.createStatement()) {
        while (writing.get()) {
          statement.execute(
              """
              INSERT INTO items VALUES (%d, 0) ON CONFLICT (id) DO UPDATE SET stock = items.stock + 1;
              SELECT pg_sleep(0.01);
              DELETE FROM items WHERE id = %d
              """
                  .formatted(random.nextInt(200), random.nextInt(600)));
        }
      } catch (SQLException downOrDeadlocked) {
        soon().ignoreExceptions().until(() -> !writing.get() || shop.logEnd() > 0);
      }
    }
  }

  @Test
  void theSlotStandsStillWhileTheSinkIsDown() {
    try (var shop = new Shop(server, 1);
        RunningPipeline run =
            pipeline(shop.source().property("heartbeat.interval.ms", "100").build())
                .to(shop.sink)
                .start()) {
      shop.awaitCopy(run, "items");
      long quiet = shop.logEnd();
      soon().alias("the slot of quiet tables moves").until(() -> shop.slotLsn() > quiet);

      shop.sink.failing(change -> new UnavailableException("down"));
      shop.database.execute("UPDATE items SET stock = 1");
      long afterTheChange = shop.logEnd();
      shop.database.execute("INSERT INTO items VALUES (2, 2)");
      soon().until(() -> run.summary().records() == 3 && shop.sent(Operation.UPDATE).size() > 3);
      // The server has heard from Debezium since, so an early confirmation would show.
      String now = shop.database.query("SELECT now()::text t").get(0).text("t");
      soon()
          .until(
              () ->
                  !shop.database
                      .query(
                          """
                          SELECT 1 FROM pg_stat_replication JOIN pg_stat_activity USING (pid)
                          WHERE datname = current_database() AND reply_time > '%s'
                          """
                              .formatted(now))
                      .isEmpty());
      assertThat(shop.slotLsn()).isLessThan(afterTheChange);

      shop.sink.failing(change -> null);
      shop.awaitCopy(run, "items");
      soon().until(() -> shop.slotLsn() > afterTheChange);
    }
  }

  @Test
  void aSnapshotThatIsCutShortLosesNeitherRowsNorTheDeletesSince() {
    try (var shop = new Shop(server, 3_000)) {
      var room = new AtomicInteger(100);
      shop.sink.failing(c -> room.decrementAndGet() < 0 ? new UnavailableException("down") : null);
      try (RunningPipeline run = shop.start()) {
        soon().until(() -> shop.sink.rows("items").size() == 100);
      }
      List<String> copied = List.copyOf(shop.sink.rows("items").keySet());
      shop.database.execute(
          "DELETE FROM items WHERE id = %s; UPDATE items SET stock = 5 WHERE id IN (%s, 2999)"
              .formatted(copied.get(0), copied.get(1)));

      shop.sink.failing(change -> null);
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "items");
      }
      assertThat(shop.sink.rows("items")).hasSize(2_999).doesNotContainKey(copied.get(0));
    }
  }

  @Test
  void keepsNullsTypesAndTruncatesAndTakesASnapshotOfAnAddedTableAlone() {
    try (var shop = new Shop(server, 0)) {
      shop.database.execute(
          """
          CREATE TABLE "Odd, (one)" (id int PRIMARY KEY, stock int, price numeric(12, 2));
          INSERT INTO "Odd, (one)" VALUES (1, 1, 7.90)
          """);
      var store = new Store();
      try (RunningPipeline run =
          pipeline(shop.source().tables("items").build())
              .checkpoints(store)
              .to(shop.sink)
              .start()) {
        soon().until(() -> !store.saved.isEmpty());
        shop.database.execute("INSERT INTO items VALUES (1, 1)");
        shop.awaitCopy(run, "items");
        shop.database.execute("TRUNCATE items; INSERT INTO items VALUES (2, NULL)");
        shop.awaitCopy(run, "items");
      }
      assertThat(shop.sink.rows("items").get("2").get("stock")).isNull();

      shop.database.execute("INSERT INTO items VALUES (3, 3)");
      var source = shop.source().tables("items", "Odd, (one)").build();
      try (RunningPipeline run = pipeline(source).checkpoints(store).to(shop.sink).start()) {
        shop.awaitCopy(run, "Odd, (one)");
        shop.database.execute("UPDATE \"Odd, (one)\" SET stock = 2");
        shop.awaitCopy(run, "Odd, (one)");
        shop.awaitCopy(run, "items");
      }
      Row odd = shop.sink.rows("Odd, (one)").get("1");
      assertThat(odd.get("price")).isEqualTo(new BigDecimal("7.90"));
      assertThat(shop.sent(Operation.SNAPSHOT)).hasSize(1);
      assertThat(shop.database.query("SELECT 1 FROM pg_namespace WHERE nspname = 'cdcsink'"))
          .isEmpty();
    }
  }

  @Test
  void anAddedSinkOrALostSlotStopsThePipelineUntilTheCheckpointIsReset() {
    try (var shop = new Shop(server, 2)) {
      shop.database.execute("CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (1)");
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "items");
      }
      shop.database.execute("UPDATE keyless SET n = 2"); // fails if the table was published
      var source = shop.source().build();

      assertThatThrownBy(pipeline(source).to(shop.sink, MemorySink.named("new")).run()::block)
          .hasMessageContaining("[new] would miss");

      shop.dropSlot();
      assertThatThrownBy(pipeline(source).to(shop.sink).run()::block)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("is gone");

      shop.database.execute("UPDATE items SET stock = 9");
      shop.database.execute(
          "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
      assertThatThrownBy(pipeline(source).to(shop.sink).run()::block)
          .hasMessageContaining("past the checkpoint");

      shop.database.execute("DELETE FROM cdcsink.source_checkpoints");
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "items");
      }
    }
  }

  private static final class Store implements CheckpointStore {
    final Map<String, Checkpoint> saved = new ConcurrentHashMap<>();

    @Override
    public Mono<Map<String, Checkpoint>> load(String pipeline) {
      return Mono.fromSupplier(() -> Map.copyOf(saved));
    }

    @Override
    public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
      return Mono.fromRunnable(() -> saved.putAll(checkpoints));
    }

    @Override
    public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
      return Mono.fromRunnable(saved::clear).then(save(pipeline, checkpoints));
    }
  }
}
