package io.cdcsink.crashtest.bounds;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Operation;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.postgres.PostgresHandlerSink;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisInvalidationSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.stores.FileCheckpoints;
import io.cdcsink.stores.PostgresCheckpoints;
import io.cdcsink.stores.RedisCheckpoints;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import reactor.core.publisher.Flux;

/**
 * Where a pipeline reads and writes, in a form that can be handed to a child JVM.
 *
 * @param name of its topic, its group and its table
 */
record Endpoints(String name, String kafka, String elasticsearch, String postgres, String redis) {
  /** Full sizes are too slow for every build. */
  static final boolean FULL = "full".equals(System.getProperty("bounds"));

  private static final int LARGEST_REQUEST = 20 << 20;

  /** On the build's servers, with a new topic and a new table. */
  static Endpoints create(int partitions) {
    String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    KafkaServer kafka = KafkaServer.shared();
    kafka.createTopics(partitions, List.of(name));
    PostgresDatabase database = PostgresServer.shared().newDatabase();
    database.execute(createTable(name));
    return new Endpoints(
        name,
        kafka.bootstrapServers(),
        ElasticsearchServer.shared().url(),
        database.url(),
        RedisServer.shared().url());
  }

  static String createTable(String name) {
    return "CREATE TABLE " + name + " (id text PRIMARY KEY, n int, body text)";
  }

  static Endpoints parse(String... words) {
    return new Endpoints(words[0], words[1], words[2], words[3], words[4]);
  }

  String[] words(String... more) {
    return Stream.concat(Stream.of(name, kafka, elasticsearch, postgres, redis), Stream.of(more))
        .toArray(String[]::new);
  }

  KafkaSource.Builder source() {
    return KafkaSource.builder().bootstrapServers(kafka).groupId(name).topics(name);
  }

  /** Redis first. */
  List<Sink> copies() {
    return List.of(
        RedisSink.builder(redis).build(),
        PostgresSink.builder(postgres).build(),
        ElasticsearchSink.builder(elasticsearch).unindexed(name, "body").build());
  }

  /** One of each kind. */
  List<Sink> sinks() {
    List<Sink> sinks = new ArrayList<>(copies());
    sinks.add(RedisInvalidationSink.builder(redis).keys("cached:{table}:{id}").build());
    sinks.add(
        PostgresHandlerSink.builder(postgres)
            .name("handler")
            .handler(
                (changes, transaction) ->
                    Flux.fromIterable(changes)
                        .concatMap(
                            change ->
                                transaction
                                    .createStatement("SELECT $1::text::int")
                                    .bind(
                                        0,
                                        String.valueOf(
                                            requireNonNullElse(change.row().get("n"), 0)))
                                    .execute()))
            .build());
    return sinks;
  }

  /** One of each kind. */
  List<CheckpointStore> stores(Path folder) {
    return List.of(
        FileCheckpoints.of(folder.resolve("checkpoints.json")),
        PostgresCheckpoints.of(postgres),
        RedisCheckpoints.of(redis));
  }

  /** One of each kind. */
  List<DeadLetterQueue> queues(Path folder) {
    return List.of(
        FileDeadLetters.of(folder.resolve("dead.jsonl")),
        KafkaDeadLetters.of(kafka, name + "-dead"));
  }

  static CdcPipeline to(CdcPipeline.Builder pipeline, List<Sink> sinks) {
    return pipeline.to(
        branch(sinks.get(0)), sinks.stream().skip(1).map(Endpoints::branch).toArray(Branch[]::new));
  }

  private static Branch branch(Sink sink) {
    return sink instanceof RedisInvalidationSink
        ? Branch.to(sink).filter(change -> change.operation() != Operation.TRUNCATE)
        : Branch.to(sink);
  }

  void allowLargeRecords() {
    var limit = new ConfigEntry("max.message.bytes", String.valueOf(LARGEST_REQUEST));
    try (Admin admin = KafkaServer.shared().admin()) {
      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.TOPIC, name),
                  List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
  }

  /** Spreads the records over the partitions by their keys. */
  void publish(Stream<SourceRecord> records, String compression) {
    var failure = new AtomicReference<Exception>();
    try (var producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                kafka,
                "compression.type",
                compression,
                "max.in.flight.requests.per.connection",
                1,
                "delivery.timeout.ms",
                600_000,
                "max.request.size",
                LARGEST_REQUEST,
                "max.block.ms",
                600_000),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      records.forEach(
          record -> {
            var unused =
                producer.send(
                    new ProducerRecord<>(name, record.key(), record.value()),
                    (sent, error) -> failure.compareAndSet(null, error));
          });
    }
    assertThat(failure).hasNullValue();
  }
}
