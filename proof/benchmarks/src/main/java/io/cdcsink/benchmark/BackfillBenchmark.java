package io.cdcsink.benchmark;

import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Sends one table's rows to PostgreSQL by embedded Debezium's snapshot and by a backfill, and
 * verifies them against the source. Each is the real command, in a new process with a small heap.
 */
@Command(name = "benchmark backfill", mixinStandardHelpOptions = true)
final class BackfillBenchmark implements Callable<Integer> {
  private static final String TABLE =
      "CREATE TABLE orders (id bigint PRIMARY KEY, status text, total numeric(12, 2), created timestamptz, note text)";
  private static final String SUM = "SELECT count(*) n, sum(hashtext(o::text)) hash FROM orders o";

  @Option(names = "--rows", description = "Default 300000.")
  private long rows = 300_000;

  @Option(names = "--heap", description = "Default 256m.")
  private String heap = "256m";

  @Option(names = "--launcher", description = "Default bin/cdcsink.")
  private String launcher = "bin/cdcsink";

  @Option(names = "--steps", split = ",", description = "Default stream,backfill,verify.")
  private List<String> steps = List.of("stream", "backfill", "verify");

  static int run(String... arguments) {
    return new CommandLine(new BackfillBenchmark()).execute(arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    // On one server the copy's writes move the source's log, as other writers would.
    try (PostgresServer server = PostgresServer.start(Map.of("max_wal_size", "4GB"))) {
      PostgresDatabase shop = server.newDatabase();
      shop.execute(
          TABLE
              + "; INSERT INTO orders SELECT g, 'paid', g / 100.0, now(), md5(g::text) FROM generate_series(1, "
              + rows
              + ") g; ANALYZE");
      PostgresDatabase copy = shop;
      System.out.printf(
          "| %,d rows, heap %s | Seconds | Rows a second |%n|---|---|---|%n", rows, heap);
      for (String step : steps) {
        if (!step.equals("verify")) {
          copy = server.newDatabase();
          copy.execute(TABLE);
        }
        if (step.equals("backfill")) {
          // A backfill needs a pipeline that has begun to read the log.
          time("run", "no_data", shop, copy);
        }
        double seconds =
            time(
                step.equals("stream") ? "run" : step,
                step.equals("stream") ? "" : "no_data",
                shop,
                copy);
        // The slot would keep the log of every later step.
        shop.execute(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
        if (!copy.query(SUM).equals(shop.query(SUM))) {
          throw new IllegalStateException(
              "After the step " + step + ", the copy differs from the source");
        }
        System.out.printf("| %s | %.1f | %,.0f |%n", step, seconds, rows / seconds);
      }
    }
    return 0;
  }

  private double time(
      String step, String snapshotMode, PostgresDatabase shop, PostgresDatabase copy)
      throws IOException, InterruptedException {
    Path file = Files.createTempFile("backfill", ".yaml");
    try {
      Files.writeString(
          file,
          """
          source: {debezium: {url: "%s", slot: %s, tables: [orders], stopAt: end, properties: {%s}}}
          sinks: [{postgres: {url: "%s"}}]
          """
              .formatted(
                  shop.url(),
                  copy.name(),
                  snapshotMode.isEmpty() ? "" : "snapshot.mode: " + snapshotMode,
                  copy.url()));
      var command =
          new ProcessBuilder(launcher, step, file.toString())
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT);
      command.environment().put("_JAVA_OPTIONS", "-Xmx" + heap);
      long began = System.nanoTime();
      if (command.start().waitFor() != 0) {
        throw new IllegalStateException("The step " + step + " failed");
      }
      return (System.nanoTime() - began) / 1e9;
    } finally {
      Files.delete(file);
    }
  }
}
