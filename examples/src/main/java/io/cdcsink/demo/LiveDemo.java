package io.cdcsink.demo;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.cli.internal.status.StatusServer;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.RedisServer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** {@code bin/demo --live}: a pipeline under endless {@link Traffic}, and its status page. */
final class LiveDemo implements AutoCloseable {
  private static final int OUTAGE_PERIOD_SECONDS = 90;

  private final Traffic traffic = new Traffic();
  private final PrintStream out;
  private final RedisServer redis;
  private final KafkaProducer<byte[], byte[]> producer;
  private final RunningPipeline running;
  private final StatusServer status;

  /** Goes on until the process is ended, or the pipeline fails. */
  static void run(PrintStream out) throws IOException {
    out.println("Starting Kafka, Elasticsearch, PostgreSQL and Redis. This can take a minute.");
    try (var demo = new LiveDemo(Servers.start(), out)) {
      Flux.interval(Duration.ofSeconds(1).dividedBy(Traffic.STEPS_A_SECOND))
          .onBackpressureDrop()
          .publishOn(Schedulers.boundedElastic(), 1)
          .doOnNext(tick -> demo.step())
          .takeUntilOther(demo.running.completion())
          .blockLast();
    }
  }

  LiveDemo(Servers servers, PrintStream out) throws IOException {
    this.out = out;
    redis = servers.redis();
    servers.postgres().execute(Traffic.TABLES);
    createTopics(servers.kafka());
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers.kafka().bootstrapServers()),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    status = StatusServer.onLoopback();
    awaitElasticsearch(servers);
    Path file = writePipelineFile(servers);
    CdcPipeline pipeline =
        PipelineFile.read(file).configure(builder -> builder.metrics(metrics)).build();
    running = pipeline.start();
    status.serve(
        pipeline, running, metrics, text -> text.replace("PIPELINE.yaml", file.toString()));
    out.printf(
        """
        A made-up shop is now sending changes through Kafka to all three, with replays and a bad
        record now and then. Every %d seconds Redis runs out of memory for a while.

        Status page: %s
        Its dead letters: bin/cdcsink dead-letters list %s

        Ctrl-C ends it all.
        """,
        OUTAGE_PERIOD_SECONDS, status.url(), file);
  }

  /** They keep a few minutes, so that a demo left running does not fill the disk. */
  private static void createTopics(KafkaServer kafka) {
    Map<String, String> brief = Map.of("retention.ms", "600000", "segment.ms", "300000");
    try (Admin admin = kafka.admin()) {
      admin
          .createTopics(
              Traffic.TOPICS.stream()
                  .map(name -> new NewTopic(name, 2, (short) 1).configs(brief))
                  .toList())
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
  }

  /**
   * A new Elasticsearch on a busy machine can take longer to answer than a pipeline's start waits.
   */
  private static void awaitElasticsearch(Servers servers) {
    Mono.usingWhen(
            Mono.fromSupplier(
                () -> ElasticsearchSink.builder(servers.elasticsearch().url()).build()),
            Sink::open,
            Sink::close)
        .retry(8)
        .block();
  }

  /** The pipeline is in a file, so that the commands which the page advises can be run. */
  private static Path writePipelineFile(Servers servers) throws IOException {
    Path folder = Files.createTempDirectory("cdcsink-demo-");
    Path file = folder.resolve("shop.yaml");
    Stream.of(folder, file, folder.resolve("dead-letters.jsonl"))
        .forEach(path -> path.toFile().deleteOnExit());
    return Files.writeString(
        file,
        """
        name: shop
        source:
          kafka: {bootstrapServers: "%s", topics: [%s], connectTimeout: 1m}
        delivery: {maxBackoff: 2s}
        sinks:
          - elasticsearch: {url: "%s", target: "live-{table}"}
          - postgres: {url: "%s", sameTypesAsSource: true}
          - redis: {url: "%s"}
        deadLetters: {file: dead-letters.jsonl}
        """
            .formatted(
                servers.kafka().bootstrapServers(),
                String.join(", ", Traffic.TOPICS),
                servers.elasticsearch().url(),
                servers.postgres().url(),
                servers.redis().url()));
  }

  /** A tenth of a second in the life of the shop. */
  void step() {
    for (SourceRecord record : traffic.next()) {
      // A record that is lost here leaves only a made-up shop a change short.
      var unused =
          producer.send(new ProducerRecord<>(record.topic(), record.key(), record.value()));
    }
    if (traffic.isAt(40, OUTAGE_PERIOD_SECONDS)) {
      redis.command("CONFIG", "SET", "maxmemory", "1");
      out.println("Redis is out of memory. Watch its lag grow.");
    } else if (traffic.isAt(55, OUTAGE_PERIOD_SECONDS)) {
      redis.command("CONFIG", "SET", "maxmemory", "0");
      out.println("Redis has room again, and catches up by itself.");
    }
  }

  @Override
  public void close() {
    producer.close();
    running.close();
    status.showEnd();
    status.close();
  }
}
