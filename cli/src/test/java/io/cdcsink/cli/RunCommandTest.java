package io.cdcsink.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
  private static final ElasticsearchServer elasticsearch = ElasticsearchServer.shared();

  @TempDir Path folder;
  private final String table = "t" + UUID.randomUUID().toString().substring(0, 8);
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int cdcsink(String... args) {
    return Main.commandLine()
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(args);
  }

  private String pipeline(String yaml) throws IOException {
    return Files.writeString(
            folder.resolve("pipeline.yaml"),
            yaml.replace("$ES", elasticsearch.url()).replace("$T", table))
        .toString();
  }

  private void writeEnvelopes(TestChange... changes) throws IOException {
    Files.write(
        folder.resolve("records.jsonl"),
        Stream.of(changes).map(change -> new String(change.toRecord().value(), UTF_8)).toList());
  }

  @Test
  void runsAFileThroughItsShapingAndPrintsTheSummaryAsJson() throws IOException {
    TestChange open =
        TestChange.update(table, 1)
            .with("status", "open")
            .with("total_cents", "AxY=")
            .with("email", "ada@example.com");
    writeEnvelopes(
        open.at(141),
        open.at(133),
        TestChange.update(table, 2).with("status", "paid"),
        TestChange.update("other", 1));
    Files.writeString(folder.resolve("records.jsonl"), "garbage\n", StandardOpenOption.APPEND);
    String file =
        pipeline(
            """
            name: shop
            source:
              file: records.jsonl
            format: debezium
            redactSecret: 0123456789abcdef
            tables:
              $T: {key: [id], types: {total_cents: "decimal(12,2)"}, redact: [email]}
            sinks:
              - elasticsearch: {url: "$ES"}
                name: search
                tables:
                  public.$T:
                    target: "{schema}-$T"
                    keepRows: row.status == "open"
                    compute: {label: "row.status + '!'"}
                    drop: status
                    rename: {total_cents: total}
            deadLetters: {file: dead.jsonl}
            """);

    assertThat(cdcsink("run", file, "--json")).as(err.toString()).isZero();

    assertThat(elasticsearch.rows("public-" + table)).containsOnlyKeys("1");
    Row row = elasticsearch.rows("public-" + table).get("1");
    assertThat(row.without("email"))
        .isEqualTo(Row.fromJson("{\"id\":1,\"total\":7.90,\"label\":\"open!\"}"));
    assertThat(row.text("email")).hasSize(32);
    assertThat(Row.fromJson(out.toString()).without("elapsedMillis"))
        .isEqualTo(
            Row.fromJson(
                """
            {"status":"done","error":null,"records":5,"skipped":0,"sinks":{"search":{"read":5,"applied":2,
             "superseded":0,"replayed":0,"stale":1,"filtered":1,"deadLettered":1,"unfinished":0}}}"""));
    assertThat(Files.readAllLines(folder.resolve("dead.jsonl")))
        .singleElement()
        .asString()
        .contains("garbage");
  }

  @Test
  void aFailedRunExitsWithOneAndBadUsageWithTwo() throws IOException {
    writeEnvelopes(TestChange.update(table, 1));
    String file = pipeline("source: {file: records.jsonl}\nsinks: [elasticsearch: {url: \"$ES\"}]");

    assertThat(cdcsink("run", file)).isOne();
    assertThat(err.toString()).contains("records.jsonl line 1", "no key");
    assertThat(cdcsink("run", file + ".missing")).isEqualTo(2);
    assertThat(cdcsink("run", "--jsn", file)).isEqualTo(2);
    assertThat(cdcsink()).isEqualTo(2);
    assertThat(cdcsink("run", "--help")).isZero();
  }

  @Test
  void aKilledProcessLosesNothingAndSigtermEndsCleanly() throws Exception {
    KafkaServer kafka = KafkaServer.shared();
    kafka.publish(
        IntStream.range(0, 100).mapToObj(id -> TestChange.insert(table, id).toRecord()).toList());
    elasticsearch.call("PUT", "/" + table, "{\"settings\":{\"blocks.write\":true}}");
    String file =
        pipeline(
            """
            name: $T
            source:
              kafka:
                bootstrapServers: %s
                topicPattern: 'test\\.public\\.$T'
                properties: {session.timeout.ms: 3000, heartbeat.interval.ms: 300}
            sinks:
              - elasticsearch: {url: "$ES"}
            deadLetters: {topic: $T.dead}
            """
                .formatted(kafka.bootstrapServers()));

    Process killed = launch(file);
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Files.readString(folder.resolve("err")).contains("is unavailable"));
    } finally {
      killed.destroyForcibly().waitFor();
    }
    elasticsearch.call("PUT", "/" + table + "/_settings", "{\"blocks.write\":false}");
    Process stopped = launch(file);
    try {
      await().atMost(Duration.ofMinutes(2)).until(() -> elasticsearch.rows(table).size() == 100);
    } finally {
      stopped.destroy();
    }

    assertThat(stopped.waitFor()).isZero();
    assertThat(Files.readString(folder.resolve("out"))).contains("Read 100 records");
    assertThat(kafka.committed(table)).isEqualTo(100);
  }

  private Process launch(String file) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "run",
            file)
        .redirectOutput(folder.resolve("out").toFile())
        .redirectError(folder.resolve("err").toFile())
        .start();
  }
}
