package io.cdcsink.debezium;

import static io.cdcsink.debezium.Shop.pipeline;
import static io.cdcsink.debezium.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Delivery;
import io.cdcsink.status.Health;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.PostgresServer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DebeziumSourceTest {
  private final PostgresServer server = PostgresServer.shared();

  @Test
  void aSnapshotSendsParentsBeforeTheirChildren() {
    var shop = new Shop(server, 3);
    shop.create("a_line", "b_order", "b_orderers", "hen", "egg");
    shop.database.execute(
        """
        ALTER TABLE a_line ADD FOREIGN KEY (id) REFERENCES b_order;
        ALTER TABLE b_order ADD FOREIGN KEY (id) REFERENCES b_orderers, ADD FOREIGN KEY (stock) REFERENCES b_order;
        ALTER TABLE b_orderers ADD FOREIGN KEY (id) REFERENCES items;
        ALTER TABLE hen ADD FOREIGN KEY (id) REFERENCES egg;
        ALTER TABLE egg ADD FOREIGN KEY (id) REFERENCES hen""");

    Shop.pipeline(shop.source().stopAtEnd().build())
        .delivery(Delivery.defaults().withLanes(1))
        .to(shop.sink)
        .run()
        .block();

    assertThat(shop.sent(Operation.SNAPSHOT).stream().map(row -> row.table().name()).distinct())
        .containsExactly("items", "b_orderers", "b_order", "a_line", "hen", "egg");
  }

  @Test
  void aSecondRunIsAReadyStandbyUntilTheFirstEnds() {
    var shop = new Shop(server, 3);
    try (RunningPipeline first = shop.start()) {
      shop.awaitCopy(first, "items");
      shop.database.execute("INSERT INTO items VALUES (-1, 1)");
      shop.awaitCopy(first, "items");
      try (RunningPipeline second = shop.start()) {
        soon(second).until(() -> second.health().isStandby());
        assertThat(second.health().isReady()).isTrue();
        assertThat(second.sinks().values()).noneMatch(sink -> sink.isLagKnown());

        first.stop();
        shop.database.execute("INSERT INTO items VALUES (-2, 1)");

        soon(second).until(() -> second.health().isUp());
        shop.awaitCopy(second, "items");
      }
    }
  }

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
          soon(run).until(() -> shop.sent(Operation.UPDATE).size() > 50);
        }
        int snapshotRows = shop.sent(Operation.SNAPSHOT).size();
        try (RunningPipeline run = shop.start()) {
          soon(run).until(() -> run.summary().records() > 50);
          own.kill();
          soon(run).until(() -> run.health().state() == Health.State.DOWN);
          own.restart();
          soon(run).until(() -> run.health().isUp());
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

  @Test
  void aSlotThatTheServerGivesUpStopsARunningPipeline() {
    try (var own = PostgresServer.start(Map.of("max_slot_wal_keep_size", "1MB", "fsync", "off"))) {
      var shop = new Shop(own, 1);
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "items");
        shop.sink.failing(change -> new UnavailableException("down"));
        shop.database.execute("UPDATE items SET stock = 1");
        soon(run).until(() -> !shop.sent(Operation.UPDATE).isEmpty());

        for (int segment = 0; segment < 3; segment++) {
          shop.database.execute("UPDATE items SET stock = 2; SELECT pg_switch_wal()");
        }
        shop.database.execute("CHECKPOINT");

        assertThatThrownBy(() -> run.completion().block(Duration.ofSeconds(90)))
            .isInstanceOf(SetupException.class)
            .hasMessageContaining("has lost its log");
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
      soon(run).alias("the slot of quiet tables moves").until(() -> shop.slotLsn() > quiet);

      shop.sink.failing(change -> new UnavailableException("down"));
      shop.database.execute("UPDATE items SET stock = 1");
      soon(run).until(() -> shop.sent(Operation.UPDATE).size() > 1);
      long between = shop.logEnd();
      soon(run).until(() -> shop.logEnd() > between && shop.sent(Operation.UPDATE).size() > 2);
      shop.database.execute("INSERT INTO items VALUES (2, 2)");
      long afterTheChange = shop.logEnd();
      soon(run).until(() -> run.summary().records() == 3);
      assertThat(shop.slotLsn()).isLessThan(between);

      // Debezium has read both, and must confirm the first alone.
      shop.sink.failing(c -> c.key().id().equals("2") ? new UnavailableException("down") : null);
      soon(run).until(() -> shop.slotLsn() >= between);
      assertThat(shop.slotLsn()).isLessThan(afterTheChange);

      shop.sink.failing(change -> null);
      shop.awaitCopy(run, "items");
      soon(run).until(() -> shop.slotLsn() > afterTheChange);
    }
  }

  @Test
  void aBoundedRunReadsWhatWasCommittedOnceAndReleasesTheLog() {
    try (var shop = new Shop(server, 3)) {
      CdcPipeline pipeline = pipeline(shop.source().stopAtEnd().build()).to(shop.sink);
      assertThat(pipeline.run().block().records()).isEqualTo(3);
      shop.database.execute("DELETE FROM items WHERE id < 3");
      long afterTheChange = shop.logEnd();

      assertThat(pipeline.run().block().records()).isEqualTo(2);

      assertThat(shop.sink.rows("items")).containsOnlyKeys("3");
      soon().until(() -> shop.slotLsn() >= afterTheChange);
      assertThat(pipeline.run().block().records()).isZero();
    }
  }

  @Test
  void aSnapshotThatIsCutShortLosesNeitherRowsNorTheDeletesSince() {
    try (var shop = new Shop(server, 3_000)) {
      var room = new AtomicInteger(100);
      shop.sink.failing(c -> room.decrementAndGet() < 0 ? new UnavailableException("down") : null);
      try (RunningPipeline run = shop.start()) {
        soon(run).until(() -> shop.sink.rows("items").size() == 100);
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
  void keepsNullsTypesAndTruncatesAndTakesASnapshotOfAnAddedTableAlone(@TempDir Path folder) {
    try (var shop = new Shop(server, 0)) {
      shop.database.execute(
          """
          CREATE TABLE "Odd, (one)" (id int PRIMARY KEY, stock int, price numeric(12, 2));
          INSERT INTO "Odd, (one)" VALUES (1, 1, 7.90)
          """);
      var store = FileCheckpoints.of(folder.resolve("checkpoints.json"));
      try (RunningPipeline run =
          pipeline(shop.source().tables("items").build())
              .checkpoints(store)
              .to(shop.sink)
              .start()) {
        soon(run)
            .until(
                () ->
                    Files.exists(folder.resolve("checkpoints.json"))
                        && !store.load(shop.database.name()).block().isEmpty());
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

      shop.database.execute("DELETE FROM cdcsink.checkpoints");
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "items");
      }
    }
  }
}
