package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.operations.Checkpoints;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checkpoint tools with embedded Debezium, whose log cannot be read again. */
class SlotCheckpointsCheck {
  @TempDir private Path folder;
  private final PostgresDatabase shop = PostgresServer.shared().newDatabase();
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();
  private String store;

  private CdcPipeline pipeline(String keepRows, String stopAt) throws IOException {
    String yaml =
        """
        source: {debezium: {url: "%s", slot: %s, stopAt: %s}}
        tables: {items: {keepRows: %s}}
        sinks: [{postgres: {url: "%s"}}]
        """
            .formatted(shop.url(), shop.name(), stopAt, keepRows, copy.url());
    return PipelineFile.load(Files.writeString(folder.resolve("p.yaml"), yaml + store), Map.of());
  }

  private void assertCopies(CdcPipeline pipeline, String... ids) {
    pipeline.run().block();
    assertThat(copy.rows("items", List.of("id"))).containsOnlyKeys(ids);
  }

  @AfterEach
  void dropSlot() {
    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .untilAsserted(() -> shop.execute("SELECT pg_drop_replication_slot(current_database())"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "checkpoints: {file: checkpoints.json}"})
  void eachWayOutOfAChangedPipelineWorks(String checkpoints) throws IOException {
    store = checkpoints;
    copy.execute("CREATE TABLE items (id int PRIMARY KEY)");
    shop.execute(
        "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1), (2), (5), (9)");
    assertCopies(pipeline("row.id < 3", "end"), "1", "2");

    shop.execute("DELETE FROM items WHERE id = 1");
    CdcPipeline wider = pipeline("row.id < 6", "end");
    assertThatThrownBy(() -> wider.run().block()).hasMessageContaining("keepRows changed");
    assertThat(Checkpoints.of(wider).show().get(0).problem()).contains("keepRows changed");
    assertThat(Checkpoints.of(wider).resetToBeginning().run().get(0).takesSnapshot()).isTrue();
    assertCopies(wider, "2", "5");

    shop.execute("INSERT INTO items VALUES (7)");
    CdcPipeline widest = pipeline("row.id < 99", "end");
    assertThat(Checkpoints.of(widest).accept().run()).isNotEmpty();
    assertCopies(widest, "2", "5", "7");

    shop.execute("INSERT INTO items VALUES (10)");
    Checkpoints.of(widest).resetToEnd().run();
    shop.execute("INSERT INTO items VALUES (11)");
    try (var running = pipeline("row.id < 99", "never").start()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(
              () ->
                  running.health().isUp()
                      && copy.query("SELECT id FROM items WHERE id = 11").size() == 1);
      assertThatThrownBy(() -> Checkpoints.of(widest).resetToBeginning().run())
          .hasMessageMatching(".*(is running|in use).*");
    }
    assertThat(copy.query("SELECT id FROM items WHERE id = 10")).isEmpty();

    dropSlot();
    Checkpoints.of(widest).resetToBeginning().run();
    assertCopies(widest, "2", "5", "7", "9", "10", "11");
  }
}
