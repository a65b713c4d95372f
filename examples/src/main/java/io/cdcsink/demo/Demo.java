package io.cdcsink.demo;

import io.cdcsink.CdcPipeline;
import io.cdcsink.examples.ThreeCopies;
import io.cdcsink.source.SourceRecord;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import reactor.core.publisher.Flux;

/** Delivers a real stream badly to two consumers, and counts the wrong rows of each. */
public final class Demo {
  private Demo() {}

  public static void main(String[] args) {
    boolean live = List.of(args).equals(List.of("--live"));
    if (args.length > 0 && !live) {
      System.err.println("Usage: bin/demo [--live]");
      System.err.println(
          "  --live  Keep traffic flowing, and serve the status page, until Ctrl-C.");
      System.exit(2);
    }
    // A retry that a starting server causes is no news, and a failure ends the run with its cause.
    System.setProperty("org.slf4j.simpleLogger.log.io.cdcsink", "off");
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    try {
      if (live) {
        // Ctrl-C reaches the servers too, and their drivers would complain.
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        LiveDemo.run(System.out);
      }
      System.exit(live || run(System.out) ? 0 : 1);
    } catch (IOException | RuntimeException e) {
      System.err.println("The demo could not run: " + e.getMessage());
      System.exit(1);
    }
  }

  /** Whether all of our copies ended right. */
  static boolean run(PrintStream out) {
    out.println("Starting Kafka, Elasticsearch, PostgreSQL and Redis. This can take a minute.");
    Servers servers = Servers.start();
    servers.postgres().execute(Shop.CAPTURE.schemaSql());

    List<SourceRecord> records = Shop.records();
    List<SourceRecord> stream = Shop.redelivered(records);
    servers.kafka().publish(stream);
    out.printf(
        Locale.ROOT,
        "Published %,d real Debezium records of a shop, with %,d stale copies and replays mixed in.%n",
        records.size(),
        stream.size() - records.size());

    out.println("Running cdcsink, and a consumer that applies changes in arrival order.");
    consume(servers);

    List<Copy> copies = Copy.compareAll(servers);
    out.printf(
        Locale.ROOT, "%nCompared with the source database's %,d final rows:%n%n", Shop.finalRows());
    out.println(Report.of(copies));
    boolean right = copies.stream().noneMatch(Copy::failsTheDemo);
    out.println(right ? "cdcsink left no wrong row." : "FAILED: cdcsink left wrong rows.");
    out.println("Its pipeline is examples/src/main/java/io/cdcsink/examples/ThreeCopies.java");
    boolean followed = JoinedOrder.show(servers, out);
    out.println(followed ? "" : "FAILED: the document did not follow its customer.");
    out.println("To watch a pipeline at work, run bin/demo --live");
    return right && followed;
  }

  private static void consume(Servers servers) {
    CdcPipeline ours =
        ThreeCopies.pipeline(
            Shop.topics(servers.kafka(), "demo-cdcsink").stopAtEnd().build(),
            servers.elasticsearch().url(),
            servers.postgres().url(),
            servers.redis().url());
    CdcPipeline arrivalOrder =
        ArrivalOrder.pipeline(
            Shop.topics(servers.kafka(), "demo-arrival-order").stopAtEnd().build(),
            servers.elasticsearch());
    // On a busy machine, a cold JVM can miss the time limit for connecting. A run can be repeated.
    Flux.just(arrivalOrder, ours).concatMap(pipeline -> pipeline.run().retry(2)).blockLast();
  }
}
