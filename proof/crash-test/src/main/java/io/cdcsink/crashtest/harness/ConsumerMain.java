package io.cdcsink.crashtest.harness;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.crashtest.check.Item;
import io.cdcsink.crashtest.check.JoinedItems;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.documents.Join;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.failure.SetupException;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.kafka.sink.KafkaSink;
import io.cdcsink.opensearch.OpenSearchSink;
import io.cdcsink.postgres.PostgresHandlerSink;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.r2dbc.spi.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.reactivestreams.Publisher;

/** The process under test: one pipeline to the copies and the counter. */
final class ConsumerMain {
  /** The only line that it prints on standard output. */
  static final String STARTED = "started";

  /** The environment variable that gives the pipeline another revision. */
  static final String CHANGED = "CRASH_TEST_CHANGED";

  /** The exit status if it stopped for a changed pipeline, with no record read. */
  static final int REFUSED = 3;

  /** The exit status if it stopped because the documents' state went back, as it is meant to. */
  static final int STATE_RESTORED = 4;

  private static final String COUNT =
      """
      INSERT INTO counts SELECT change, count(*) FROM unnest($1::int[]) change GROUP BY change
      ON CONFLICT (change) DO UPDATE SET times = counts.times + excluded.times
      """;

  private ConsumerMain() {}

  /** Takes its number, the four servers' addresses, and the choice of sinks. */
  public static void main(String[] args) {
    RunningPipeline run =
        pipeline(Integer.parseInt(args[0]), args[1], args[2], args[3], args[4], args[5]).start();
    Waits.inBackground("stop", () -> stopAtEndOfInput(run));
    Waits.inBackground(
        "announce",
        () -> {
          Waits.until("the start", () -> run.health().isUp());
          System.out.println(STARTED);
        });
    try {
      run.completion().block();
    } catch (SetupException e) {
      System.err.println(e.getMessage());
      if (String.valueOf(e.getMessage()).contains("has lost writes while the pipeline ran")) {
        System.exit(STATE_RESTORED);
      }
      boolean changed = String.valueOf(e.getMessage()).contains("The pipeline has changed");
      System.exit(changed && run.summary().records() == 0 ? REFUSED : 1);
    }
    RunSummary summary = run.summary();
    System.err.println(summary);
    System.exit(summary.sinks().values().stream().allMatch(ConsumerMain::addsUp) ? 0 : 1);
  }

  static String clientId(int number) {
    return "consumer-" + number;
  }

  private static CdcPipeline pipeline(
      int number, String kafka, String elasticsearch, String postgres, String redis, String sinks) {
    // Timeouts are shorter than the defaults, so that a fault takes seconds to be noticed.
    CdcPipeline.Builder pipeline =
        CdcPipeline.from(
                KafkaSource.builder()
                    .bootstrapServers(kafka)
                    .groupId(Group.NAME)
                    .topics(Group.NAME)
                    .property("client.id", clientId(number))
                    .property("session.timeout.ms", 4_000)
                    .property("heartbeat.interval.ms", 500)
                    .property("request.timeout.ms", 6_000)
                    .build())
            .delivery(
                Delivery.defaults()
                    .withBatch(500, 8 << 20)
                    .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(1))
                    .withWriteTimeout(Duration.ofSeconds(15)))
            .revision(System.getenv(CHANGED) == null ? "1" : "2")
            .checkpointInterval(Duration.ofMillis(300));
    List<Sink> all = new ArrayList<>();
    if (Servers.Sinks.valueOf(sinks) != Servers.Sinks.OPENSEARCH_AND_KAFKA) {
      all.add(ElasticsearchSink.builder(elasticsearch).build());
    } else {
      all.add(OpenSearchSink.builder(elasticsearch).build());
      all.add(
          KafkaSink.builder(kafka)
              .partitions(2)
              .property("request.timeout.ms", 4_000)
              .property("transaction.timeout.ms", 4_000)
              .build());
    }
    all.add(PostgresSink.builder(postgres).build());
    all.add(RedisSink.builder(redis).build());
    all.add(
        PostgresHandlerSink.builder(postgres).name("counter").handler(ConsumerMain::count).build());
    // Without dedupe, every stale copy reaches the guards.
    CdcPipeline.Builder chosen = number % 2 == 0 ? pipeline : pipeline.dedupe();
    return Servers.Sinks.valueOf(sinks) == Servers.Sinks.ELASTICSEARCH_AND_DOCUMENTS
        ? withDocuments(chosen, all, postgres)
        : chosen.to(all);
  }

  /** Each change gives its item another owner, so children keep moving between documents. */
  private static CdcPipeline withDocuments(
      CdcPipeline.Builder pipeline, List<Sink> sinks, String postgres) {
    Document document =
        Document.of(JoinedItems.NAME, Item.TABLE)
            .columns("id", "rev")
            .with("parent", Join.one(Item.TABLE).on("owner?", "id").columns("rev", "body"))
            .with("children", Join.many(Item.TABLE).on("id", "owner?").columns("id", "rev"));
    List<Branch> branches = new ArrayList<>();
    sinks.forEach(sink -> branches.add(Branch.to(sink).tables(Item.TABLE)));
    branches.add(
        Branch.to(PostgresSink.builder(postgres).name("documents").build())
            .tables(JoinedItems.NAME));
    return pipeline
        .map(
            change ->
                change.mapRows(
                    row ->
                        row.get("rev") instanceof Number rev
                            ? row.with("owner", rev.intValue() % JoinedItems.OWNERS)
                            : row))
        .documents(
            Documents.builder().add(document).state(DocumentState.postgres(postgres)).build())
        .to(branches);
  }

  private static Publisher<?> count(List<Change> changes, Connection transaction) {
    Integer[] numbers =
        changes.stream()
            .map(change -> change.row().get("rev", Integer.class))
            .toArray(Integer[]::new);
    return transaction.createStatement(COUNT).bind(0, numbers).execute();
  }

  /** Its input also ends when the crash test dies, so it is never left behind. */
  private static void stopAtEndOfInput(RunningPipeline run) {
    try {
      System.in.readAllBytes();
    } catch (IOException closed) {
      // The same as its end.
    }
    run.stop();
  }

  private static boolean addsUp(SinkSummary s) {
    return s.read()
        == s.applied()
            + s.superseded()
            + s.replayed()
            + s.stale()
            + s.filtered()
            + s.deadLettered();
  }
}
