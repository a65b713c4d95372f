package io.cdcsink.benchmark;

import static java.util.Objects.requireNonNull;

import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Sends one table's rows to PostgreSQL or Redis by embedded Debezium's snapshot and by a backfill,
 * and verifies them against the source. Each is the real command, in a new process with a small
 * heap.
 */
@Command(name = "benchmark backfill", mixinStandardHelpOptions = true)
final class BackfillBenchmark implements Callable<Integer> {
  private static final String TABLE =
      "CREATE TABLE orders (id bigint, status text, total numeric(12, 2), created timestamptz, note text)";
  private static final String KEY = "ALTER TABLE orders ADD PRIMARY KEY (id)";
  private static final int KEYS_PER_CHECK = 10_000;
  private static final String SUM = "SELECT count(*) n, sum(hashtext(o::text)) hash FROM orders o";

  @Option(names = "--rows", description = "Default 300000.")
  private long rows = 300_000;

  @Option(names = "--heap", description = "Default 256m.")
  private String heap = "256m";

  @Option(names = "--launcher", description = "Default bin/cdcsink.")
  private String launcher = "bin/cdcsink";

  @Option(names = "--steps", split = ",", description = "Default stream,backfill,verify.")
  private List<String> steps = List.of("stream", "backfill", "verify");

  @Option(names = "--to", description = "postgres (the default) or redis.")
  private Destination to = Destination.POSTGRES;

  private enum Destination {
    POSTGRES,
    REDIS
  }

  static int run(String... arguments) {
    return new CommandLine(new BackfillBenchmark())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .execute(arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    // On one server the copy's writes move the source's log, as other writers would.
    try (PostgresServer server = PostgresServer.start(Map.of("max_wal_size", "8GB"));
        RedisServer redis = RedisServer.start(Map.of())) {
      PostgresDatabase shop = server.newDatabase();
      // A table that is written in bulk and indexed afterwards takes a fraction of the time.
      shop.execute(
          ("CREATE TABLE orders AS SELECT g id, 'paid'::text status, (g * 0.01)::numeric(12, 2) total,"
                  + " now() created, md5(g::text) note FROM (SELECT generate_series(1, %s::bigint) g) ids; %s; ANALYZE orders")
              .formatted(rows, KEY));
      Object sum = to == Destination.POSTGRES ? shop.query(SUM) : "";
      PostgresDatabase copy = shop;
      System.out.printf(
          "| %,d rows, heap %s | Seconds | Rows a second |%n|---|---|---|%n", rows, heap);
      for (String step : steps) {
        if (!step.equals("verify")) {
          copy = server.newDatabase();
          copy.execute(TABLE + "; " + KEY);
          redis.command("FLUSHALL", "ASYNC");
        }
        String sink =
            to == Destination.REDIS
                ? "redis: {url: \"%s\"}".formatted(redis.url())
                : "postgres: {url: \"%s\"}".formatted(copy.url());
        if (step.equals("backfill")) {
          // A backfill needs a pipeline that has begun to read the log.
          time("run", "no_data", shop, copy.name(), sink);
        }
        double seconds =
            time(
                step.equals("stream") ? "run" : step,
                step.equals("stream") ? "" : "no_data",
                shop,
                copy.name(),
                sink);
        // The slot would keep the log of every later step.
        shop.execute(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
        if (to == Destination.REDIS ? !hasEveryKey(redis) : !copy.query(SUM).equals(sum)) {
          throw new IllegalStateException(
              "After the step " + step + ", the copy differs from the source");
        }
        System.out.printf("| %s | %.1f | %,.0f |%n", step, seconds, rows / seconds);
      }
    }
    return 0;
  }

  private boolean hasEveryKey(RedisServer redis) {
    long found = 0;
    for (long first = 1; first <= rows; first += KEYS_PER_CHECK) {
      Stream<String> keys =
          LongStream.range(first, first + KEYS_PER_CHECK).mapToObj(id -> "orders:" + id);
      found +=
          (Long)
              requireNonNull(
                  redis.command(Stream.concat(Stream.of("EXISTS"), keys).toArray(String[]::new)));
    }
    return found == rows;
  }

  private double time(
      String step, String snapshotMode, PostgresDatabase shop, String slot, String sink)
      throws IOException, InterruptedException {
    Path file = Files.createTempFile("backfill", ".yaml");
    try {
      Files.writeString(
          file,
          """
          source: {debezium: {url: "%s", slot: %s, tables: [orders], stopAt: end, properties: {%s}}}
          sinks: [{%s}]
          """
              .formatted(
                  shop.url(),
                  slot,
                  snapshotMode.isEmpty() ? "" : "snapshot.mode: " + snapshotMode,
                  sink));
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
