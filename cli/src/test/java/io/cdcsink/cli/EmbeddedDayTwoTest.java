package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.RunningPipeline;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands beside real embedded Debezium, with the copy compared by plain SQL. */
class EmbeddedDayTwoTest {
  private static final Duration LONG = Duration.ofMinutes(2);
  private static final String TABLE =
      "CREATE TABLE items (id int PRIMARY KEY, n int, body text STORAGE EXTERNAL)";

  private final PostgresDatabase shop = PostgresServer.shared().newDatabase();
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();
  private final StringWriter out = new StringWriter();
  private final AtomicBoolean writing = new AtomicBoolean(true);
  @TempDir Path folder;

  @BeforeEach
  void createTheTables() {
    shop.execute(
        TABLE
            + "; INSERT INTO items SELECT g, 0, repeat(md5(g::text), CASE WHEN g <= 50 THEN 300 ELSE 1 END) FROM generate_series(1, 1000) g");
    copy.execute(TABLE);
  }

  @AfterEach
  void dropTheSlot() {
    writing.set(false);
    await()
        .atMost(LONG)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                shop.execute(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
  }

  private String file(String stopAt) throws IOException {
    return Files.writeString(
            folder.resolve("p.yaml"),
            """
        source: {debezium: {url: "%s", slot: %s, stopAt: %s}}
        sinks: [{postgres: {url: "%s"}}]
        """
                .formatted(shop.url(), shop.name(), stopAt, copy.url()))
        .toString();
  }

  private void assertExits(int status, String... args) {
    out.getBuffer().setLength(0);
    var writer = new PrintWriter(out);
    assertThat(Main.commandLine().setOut(writer).setErr(writer).execute(args))
        .as("%s", out)
        .isEqualTo(status);
  }

  private static List<String> rows(PostgresDatabase database) {
    return database
        .query("SELECT concat_ws(' ', id, n, md5(body)) v FROM items ORDER BY id")
        .stream()
        .map(row -> row.text("v"))
        .toList();
  }

  /** Partial changes, deletes and key changes, in transactions that stay open for a while. */
  private CompletableFuture<Void> keepWriting() {
    return CompletableFuture.runAsync(
        () -> {
          var random = new Random(3);
          try (Connection connection = shop.connect();
              var statement = connection.createStatement()) {
            for (int i = 0; writing.get(); i++) {
              statement.execute(
                  """
              BEGIN; UPDATE items SET n = n + 1 WHERE id IN (1, %d); SELECT pg_sleep(0.02);
              DELETE FROM items WHERE id = %d; UPDATE items SET id = %d WHERE id = %d; COMMIT"""
                      .formatted(
                          random.nextInt(40),
                          i % 10 == 0 ? 500 + random.nextInt(400) : 0,
                          2000 + i,
                          i % 10 == 5 ? 41 + random.nextInt(400) : 0));
            }
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        },
        task -> new Thread(task).start());
  }

  @Test
  void aKilledBackfillGoesOnBesideTheRunningPipeline() throws Exception {
    String file = file("never");
    try (RunningPipeline running = PipelineFile.read(Path.of(file)).build().start()) {
      await().atMost(LONG).until(() -> rows(copy).size() == 1000);
      running.caughtUp().block(LONG);
      shop.execute(
          "ALTER TABLE items ALTER body TYPE text USING upper(body), ALTER body SET STORAGE EXTERNAL, ALTER n TYPE bigint");
      await().atMost(LONG).until(() -> !running.notices().isEmpty());
      CompletableFuture<Void> writer = keepWriting();

      Process killed =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Main.class.getName(),
                  "backfill",
                  file,
                  "--rows-per-second",
                  "100")
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("killed.log").toFile())
              .start();
      try {
        await()
            .atMost(LONG)
            .until(
                () ->
                    !killed.isAlive()
                        || !copy.query(
                                "SELECT FROM cdcsink.marks WHERE  mark LIKE '%\"cursor %after%'")
                            .isEmpty());
        assertThat(killed.isAlive()).as(Files.readString(folder.resolve("killed.log"))).isTrue();
      } finally {
        killed.destroyForcibly().waitFor();
      }
      assertExits(1, "verify", file);
      assertExits(0, "backfill", file);
      assertExits(0, "verify", file, "--against", "source");
      await().atMost(LONG).until(() -> running.notices().isEmpty());

      assertExits(0, "inspect", file, "--history", "items:1000");
      assertThat(out.toString()).contains("the source database");
      assertExits(0, "guards", "show", file, "items", "1000");
      assertThat(out.toString()).contains("has the row");
      writing.set(false);
      writer.join();
      running.caughtUp().block(LONG);
      assertThat(rows(copy)).containsExactlyElementsOf(rows(shop));
    }
  }

  @Test
  void aKilledRebuildGoesOnWhileAReaderSeesNoGap() throws Exception {
    String file = file("never");
    String[] rebuild = {"rebuild", file, "--sink", "postgres", "--into", "items_v2"};
    try (RunningPipeline running = PipelineFile.read(Path.of(file)).build().start()) {
      await().atMost(LONG).until(() -> rows(copy).size() == 1000);
      running.caughtUp().block(LONG);
      copy.execute("UPDATE items SET body = 'wrong' WHERE id <= 20");
      CompletableFuture<Void> writer = keepWriting();
      CompletableFuture<Void> reader =
          CompletableFuture.runAsync(
              () ->
                  await()
                      .atMost(LONG.multipliedBy(2))
                      .until(
                          () -> {
                            assertThat(
                                    copy.query(
                                        "SELECT id FROM items WHERE id <= 40 OR id BETWEEN 901 AND 1000"))
                                .hasSize(140);
                            return !writing.get();
                          }),
              task -> new Thread(task).start());

      List<String> command =
          new ArrayList<>(
              List.of(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Main.class.getName()));
      command.addAll(List.of(rebuild));
      command.add("--rows-per-second=100");
      Process killed =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("killed.log").toFile())
              .start();
      try {
        await()
            .atMost(LONG)
            .until(
                () ->
                    !killed.isAlive()
                        || !copy.query(
                                "SELECT FROM cdcsink.marks WHERE mark LIKE '%\"cursor %after%'")
                            .isEmpty());
        assertThat(killed.isAlive()).as(Files.readString(folder.resolve("killed.log"))).isTrue();
      } finally {
        killed.destroyForcibly().waitFor();
      }
      assertExits(0, rebuild);
      assertExits(1, "sweep", file);
      assertThat(out.toString()).contains("cdcsink verify " + file + " --against source");

      writing.set(false);
      writer.join();
      reader.join();
      running.caughtUp().block(LONG);
      assertThat(rows(copy)).containsExactlyElementsOf(rows(shop));
      assertThat(copy.query("SELECT id FROM items_old WHERE body = 'wrong'")).hasSize(20);
    }
  }

  @Test
  void aLostCopyAndALostSlotEachNameTheBackfillThatLiftsThem() throws IOException {
    String file = file("end");
    assertExits(0, "inspect", file);
    assertThat(out.toString()).contains("public.items", "1,000");
    assertExits(1, "backfill", file);
    assertThat(out.toString()).contains("Start the pipeline first");
    assertExits(0, "run", file);

    copy.execute("TRUNCATE items");
    assertExits(1, "run", file);
    assertThat(out.toString()).contains("cdcsink backfill " + file + " --sink postgres");
    assertExits(0, "backfill", file, "--sink", "postgres");
    shop.execute("UPDATE items SET n = 5 WHERE id = 5");
    assertExits(0, "run", file);
    assertThat(rows(copy)).isEqualTo(rows(shop));

    dropTheSlot();
    shop.execute("DELETE FROM items WHERE id = 7; UPDATE items SET id = 5000 WHERE id = 8");
    assertExits(1, "run", file);
    assertThat(out.toString()).contains("cdcsink backfill " + file);
    assertExits(0, "backfill", file);
    assertThat(rows(copy)).isEqualTo(rows(shop));
    shop.execute("UPDATE items SET n = 9 WHERE id = 9");
    assertExits(0, "run", file);
    assertThat(rows(copy)).isEqualTo(rows(shop));

    copy.execute(
        "UPDATE items SET body = 'wrong' WHERE id = 9; INSERT INTO items VALUES (7000, 0, '')");
    assertExits(1, "verify", file, "--repair");
    assertExits(0, "verify", file, "--remove-extra");
    assertThat(rows(copy)).isEqualTo(rows(shop));
  }

  @Test
  void documentsFollowAChildAndABackfillRefillsTheirLostState() throws IOException {
    shop.execute("CREATE TABLE boxes (id int PRIMARY KEY); INSERT INTO boxes VALUES (1), (2)");
    copy.execute("CREATE TABLE packed (id int PRIMARY KEY, items jsonb)");
    Path file = Path.of(file("end"));
    Files.writeString(
        file,
        Files.readString(file).replace("}}]", "}, tables: [packed]}]")
            + "documentState: {file: state.db}\n"
            + "documents: {packed: {root: boxes, with: {items: {table: items, join: {id: n}, many: true}}}}\n");
    String packed = "SELECT id, md5(items::text) AS items FROM %s ORDER BY id";
    String join =
        "(SELECT id, (SELECT coalesce(jsonb_agg(i ORDER BY i.id), '[]') FROM items i WHERE n = b.id) AS items FROM boxes b) j";
    assertExits(0, "run", file.toString());
    shop.execute("UPDATE items SET n = 1 WHERE id IN (2, 10, 700)");
    assertExits(0, "run", file.toString());
    assertThat(copy.query(packed.formatted("packed")))
        .hasSize(2)
        .isEqualTo(shop.query(packed.formatted(join)));

    Files.delete(folder.resolve("state.db"));
    shop.execute("UPDATE items SET n = 2 WHERE id = 10");
    assertExits(1, "run", file.toString());
    assertThat(out.toString()).contains("backfill", "--sink document-state");
    assertExits(0, "backfill", file.toString(), "--sink", "document-state");
    assertExits(0, "run", file.toString());
    assertThat(copy.query(packed.formatted("packed")))
        .isEqualTo(shop.query(packed.formatted(join)));
  }

  @Test
  void aBackfillGivesAHistoryOneFileAndClosesItsGap() throws IOException {
    shop.execute("INSERT INTO items SELECT g, 0, '' FROM generate_series(1001, 5000) g");
    String file =
        Files.writeString(
                folder.resolve("p.yaml"),
                """
        source: {debezium: {url: "%s", slot: %s, stopAt: end}}
        sinks: [{iceberg: {path: "%s"}}]
        """
                    .formatted(shop.url(), shop.name(), folder))
            .toString();
    assertExits(0, "run", file);
    // The new key's change lacks the large column, which is then read from the database.
    shop.execute("UPDATE items SET id = 9000 WHERE id = 8; UPDATE items SET n = 1 WHERE id = 9");
    assertExits(0, "run", file);
    assertExits(0, "verify", file, "--against", "source");

    dropTheSlot();
    shop.execute("DELETE FROM items WHERE id = 7; UPDATE items SET n = 2 WHERE id = 10");
    assertExits(1, "run", file);
    long files = dataFiles();
    assertExits(0, "backfill", file);

    assertThat(dataFiles()).as("one file of rows, and one for the delete").isEqualTo(files + 2);
    shop.execute("UPDATE items SET n = 3 WHERE id = 11");
    assertExits(0, "run", file);
    assertExits(0, "verify", file, "--against", "source");

    Files.move(folder.resolve("cdc/items"), folder.resolve("dropped"));
    assertExits(1, "run", file);
    assertExits(0, "backfill", file, "--sink", "iceberg");
    assertExits(0, "run", file);
    assertExits(0, "verify", file, "--against", "source");
  }

  private long dataFiles() throws IOException {
    try (var files = Files.list(folder.resolve("cdc/items/data"))) {
      return files.count();
    }
  }
}
