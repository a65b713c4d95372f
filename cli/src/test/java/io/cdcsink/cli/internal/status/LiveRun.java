package io.cdcsink.cli.internal.status;

import io.cdcsink.change.Row;
import io.cdcsink.cli.Main;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * A process of {@code cdcsink run}, from Kafka to two Redis sinks, of which "cache" can be killed.
 */
final class LiveRun implements AutoCloseable {
  static final String SECRET = "s3cret";

  final String name = "shop-" + UUID.randomUUID().toString().substring(0, 6);
  final RedisServer cache = RedisServer.start(Map.of());
  private final KafkaServer kafka = KafkaServer.shared();
  final Path file;
  private Program program;
  private int nextId;

  LiveRun(Path folder) throws IOException {
    kafka.createTopics(2, List.of(name));
    file =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            """
            name: %1$s
            source:
              kafka: {bootstrapServers: "%2$s", topics: %1$s, connectTimeout: 90s,
                properties: {session.timeout.ms: "6000", heartbeat.interval.ms: "1000"}}
            truncates: stop
            delivery: {bufferRecords: 100, maxBackoff: 200ms}
            sinks:
              - {name: cache, redis: {url: "%3$s"}}
              - {name: steady, redis: {url: "%4$s", target: "%1$s:{table}"}}
            deadLetters: {file: dead.jsonl}
            """
                .formatted(
                    name, kafka.bootstrapServers(), cache.url(), RedisServer.shared().url()));
    start("0");
  }

  private void start(String port) throws IOException {
    program =
        new Program(
            "Status page: http://127\\.0\\.0\\.1:(\\d+)/",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "run",
            file.toString(),
            "--listen",
            port);
  }

  /** Once the process has ended, starts another at the same address. */
  void startAgain() throws IOException {
    program.awaitExit();
    start(String.valueOf(URI.create(url()).getPort()));
  }

  int awaitExit() {
    return program.awaitExit();
  }

  /** The pipeline is set to stop at a truncate. */
  void publishTruncate(String table) {
    SourceRecord record = TestChange.truncate(table).toRecord();
    kafka.publish(List.of(new SourceRecord(name, 0, record.key(), record.value(), List.of())));
  }

  void stop() {
    program.stop();
  }

  String url() {
    return program.url();
  }

  /** Inserts of new rows, made an hour ago. */
  void publishOrders(int count) {
    Instant made = Instant.now().minusSeconds(3600);
    publish(
        Stream.generate(() -> TestChange.insert("orders", nextId++).sourceTime(made))
            .limit(count)
            .toArray(TestChange[]::new));
  }

  void publish(TestChange... changes) {
    kafka.publish(
        Stream.of(changes)
            .map(change -> change.with("password", SECRET).toRecord())
            .map(record -> new SourceRecord(name, 0, record.key(), record.value(), List.of()))
            .toList());
  }

  /** A change with no key, which becomes a dead letter. */
  void publishBadChange(String table) {
    publish(TestChange.insert(table, 1).key(Row.empty()));
  }

  /** The values in /metrics of one sink's series with this name. */
  DoubleStream metric(String metric, String sink) throws Exception {
    return Http.get(url() + "metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(metric + "{") && line.contains("sink=\"" + sink + "\""))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))));
  }

  void kill() {
    program.close();
  }

  @Override
  public void close() {
    kill();
    cache.close();
  }
}
