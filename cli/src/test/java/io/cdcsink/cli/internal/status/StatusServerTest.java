package io.cdcsink.cli.internal.status;

import static io.cdcsink.cli.internal.status.Program.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.deadletter.FileDeadLetters;
import io.cdcsink.documents.Document;
import io.cdcsink.documents.DocumentState;
import io.cdcsink.documents.Documents;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.internal.Released;
import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

class StatusServerTest {
  private static final String ODD_TABLE = "a\"b\\c\n<i>{é}";

  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final MemorySource source = MemorySource.unbounded();
  private final MemorySink first = MemorySink.named("first");
  @TempDir private Path folder;
  private CdcPipeline pipeline;
  @AutoClose private RunningPipeline running;
  @AutoClose private StatusServer server;

  @BeforeEach
  void serve() throws IOException {
    server = StatusServer.at(ListenAddress.parse("0")).orElseThrow();
    pipeline =
        CdcPipeline.from(source)
            .name("shop")
            .metrics(metrics)
            .deadLetters(FileDeadLetters.of(folder.resolve("dead.jsonl")))
            .shutdownTimeout(Duration.ZERO)
            .to(first, MemorySink.named("second"));
    running = pipeline.start();
    serve(server);
    patiently().until(() -> running.health().isUp());
  }

  private void serve(StatusServer by) {
    by.serve(pipeline, running, metrics, text -> text.replace("PIPELINE.yaml", "shop.yaml"));
  }

  private HttpResponse<String> get(String path) throws Exception {
    return Http.get(server.url() + path);
  }

  @Test
  void theMetersAreThoseThatTheManualListsAndTheDashboardsUse() throws Exception {
    source.add(TestChange.insert("orders", 1));
    patiently()
        .until(() -> source.committed() == 1 && get("metrics").body().contains("cdcsink_lag_time"));

    List<String> served =
        matches("(?<=# TYPE )\\w+", get("metrics").body()).stream()
            .filter(name -> !name.endsWith("_max"))
            .toList();
    assertThat(metrics.getMeters().stream().map(StatusServerTest::nameAndTags).distinct())
        .containsExactlyInAnyOrder(
            "cdcsink.up pipeline",
            "cdcsink.standby pipeline",
            "cdcsink.dependency.up dependency pipeline",
            "cdcsink.dead.letters.waiting pipeline",
            "cdcsink.sink.up pipeline sink",
            "cdcsink.lag.records partition pipeline sink",
            "cdcsink.lag.time partition pipeline sink",
            "cdcsink.latency pipeline sink",
            "cdcsink.records.read pipeline",
            "cdcsink.records.skipped pipeline",
            "cdcsink.changes.read pipeline sink",
            "cdcsink.changes operation outcome pipeline sink table",
            "cdcsink.batch.size pipeline sink",
            "cdcsink.write.time pipeline sink",
            "cdcsink.retries cause pipeline sink",
            "cdcsink.dead.letters pipeline",
            "cdcsink.buffer.records pipeline sink",
            "cdcsink.buffer.bytes pipeline sink",
            "cdcsink.buffer.usage pipeline sink",
            "cdcsink.poll.age pipeline",
            "cdcsink.checkpoint.age pipeline");
    assertThat(matches("(?<=\\| `)cdcsink_\\w+", Files.readString(Path.of("../docs/metrics.md"))))
        .containsExactlyInAnyOrderElementsOf(served);
    for (String file : List.of("alerts.yml", "grafana.json")) {
      String text = Files.readString(Path.of("../dashboards", file));
      assertThat(matches("cdcsink_\\w+?(?=(_bucket|_sum|_count)?\\b)", text))
          .isNotEmpty()
          .isSubsetOf(served);
    }
  }

  @Test
  void everyReleasedSeriesAndRouteIsStillServed() throws Exception {
    source.add(
        TestChange.insert("orders", 1),
        TestChange.update("orders", 2),
        TestChange.delete("orders", 3));
    patiently().until(() -> source.committed() == 3);
    source.add(TestChange.update("orders", 2).at(0));
    source.add(List.of(SourceRecord.of("test.public.orders", null, "{")));
    patiently().until(() -> source.committed() == 5);
    patiently()
        .until(() -> matches("cdcsink_lag_time_seconds\\{", get("metrics").body()).size() == 2);

    List<String> served = new ArrayList<>();
    for (String route : List.of("health", "health/live")) {
      served.add("/%s %d %s".formatted(route, get(route).statusCode(), get(route).body()));
    }
    get("metrics")
        .body()
        .lines()
        .filter(line -> !line.startsWith("# HELP") && !line.contains("second\""))
        .forEach(line -> served.add(line.replaceFirst("} \\S+$", "}")));

    for (Released sample : Released.samples("served.txt", () -> String.join("\n", served))) {
      assertThat(served).as(sample.release()).containsAll(sample.text().lines().toList());
    }
  }

  private static String nameAndTags(Meter meter) {
    return meter.getId().getName()
        + meter.getId().getTags().stream().map(tag -> " " + tag.getKey()).collect(joining());
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(MatchResult::group).toList();
  }

  @Test
  void answersItsRoutesAndOnlyReads() throws Exception {
    Map.of(
            "",
            "text/html",
            "metrics",
            "text/plain; version=0.0.4",
            "health",
            "application/json",
            "health/ready",
            "application/json",
            "health/live?probe=1",
            "application/json")
        .forEach(
            (path, type) ->
                assertThat(path)
                    .satisfies(
                        p -> {
                          assertThat(get(p).statusCode()).isEqualTo(200);
                          assertThat(get(p).headers().firstValue("Content-Type"))
                              .contains(type + "; charset=utf-8");
                          assertThat(Http.send("HEAD", server.url() + p, "").statusCode())
                              .isEqualTo(200);
                          assertThat(Http.send("POST", server.url() + p, "x").statusCode())
                              .isEqualTo(405);
                        }));
    assertThat(get("Routes.class").statusCode()).isEqualTo(404);
    assertThat(get("").headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe", "*", "http");
  }

  @Test
  void showsAMigrationThatChangedOldRows() throws Exception {
    source.add(
        TestChange.insert("orders", 1).with("note", "s3cret"),
        TestChange.update("orders", 1).at(2));
    patiently().until(() -> source.committed() == 2);

    assertThat(Http.json(server.url() + "page.json").at("/notices/0").toString())
        .contains("public.orders", "Column note was dropped or renamed")
        .doesNotContain("s3cret");
  }

  @Test
  void aFailedRunFailsBothProbesWithItsReason() throws Exception {
    first.failing(
        change ->
            new SetupException("the password is wrong. Run:\n  cdcsink backfill PIPELINE.yaml"));
    source.add(TestChange.insert("orders", 1));

    patiently().until(() -> get("health/live").statusCode() == 503);
    assertThat(get("health").statusCode()).isEqualTo(503);
    assertThat(get("health").body()).contains("\"state\":\"failed\"", "the password is wrong");
    assertThat(get("health/ready").statusCode()).isEqualTo(503);
    for (String route : List.of("health", "page.json")) {
      assertThat(get(route).body())
          .contains("backfill shop.yaml")
          .doesNotContain("PIPELINE", "shop.yaml.");
    }
    assertThatThrownBy(() -> running.completion().block()).isInstanceOf(SetupException.class);
  }

  @Test
  void lettersOfAnEarlierRunAreUnknownUntilTheyAreCountedAndNeverZero() throws Exception {
    source.add(List.of(SourceRecord.of("junk", null, "{")));
    patiently().until(() -> !running.recentDeadLetters().isEmpty());
    var afterRestart = new WaitingLetters(DeadLetters.of(pipeline), () -> 0);

    assertThat(afterRestart.get(Duration.ZERO).count()).isNull();
    patiently().until(() -> afterRestart.get(Duration.ZERO).count() != null);
    assertThat(afterRestart.get(Duration.ZERO).count()).isOne();
    String show = "cdcsink dead-letters show shop.yaml " + running.recentDeadLetters().get(0).id();
    patiently().until(() -> get("page.json").body().contains(show));
    assertThat(get("metrics").body())
        .contains("cdcsink_dead_letters_waiting{pipeline=\"shop\"} 1.0");
  }

  @Test
  void countsTheDocumentsThatWaitAndSaysThatTheRunHasFinished() throws Exception {
    var own = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var down = new AtomicBoolean(true);
    Sink search =
        Sink.of(
            "search",
            batch ->
                down.get() ? Mono.error(new UnavailableException("it is down")) : Mono.empty());
    CdcPipeline joined =
        CdcPipeline.from(
                MemorySource.of(TestChange.insert("orders", 1), TestChange.insert("orders", 2)))
            .metrics(own)
            .documents(
                Documents.builder()
                    .add(Document.of("order_search", "orders"))
                    .state(DocumentState.file(folder.resolve("documents.db")))
                    .build())
            .to(Branch.to(search).tables("order_search"));
    try (StatusServer other = StatusServer.at(ListenAddress.parse("0")).orElseThrow();
        RunningPipeline run = joined.start()) {
      other.serve(joined, run, own, text -> text);
      String page = other.url() + "page.json";
      patiently().until(() -> Http.json(page).at("/documents/waiting").asInt() >= 2);

      down.set(false);
      run.completion().block();

      assertThat(Http.json(page).get("reason").asText()).isEqualTo("the source has ended");
    }
    assertThat(Http.json(server.url() + "page.json").get("documents").isNull()).isTrue();
  }

  @Test
  void aSinkThatIsFarBehindAndFinishesNothingIsAProblem() {
    var history = new History(running);
    IntStream.range(0, 20).forEach(i -> history.sample());
    var behind = new SinkStatus(true, 5, Duration.ofMinutes(2), true, Duration.ZERO, 0, null, null);
    var staging =
        new SinkStatus(true, 5, Duration.ofMinutes(2), true, Duration.ofMinutes(5), 0, null, null);
    var none = new WaitingLetters.Letters(null, 0L, List.of(), null);

    assertThat(
            new Problems(
                    running.health(),
                    Map.of("first", behind, "second", staging),
                    List.of(),
                    none,
                    List.of(),
                    history)
                .list())
        .extracting(Problems.Problem::title)
        .containsExactly("first is late, and is not moving");
  }

  @Test
  void countsEachChangeOnceWhileASinkIsDownAndKeepsNamesAsTextAndRowsOut() throws Exception {
    first.failing(change -> new UnavailableException("it is down"));
    source.add(
        TestChange.insert(ODD_TABLE, "s3cret").with("password", "s3cret"),
        TestChange.delete(ODD_TABLE, 2),
        TestChange.delete(ODD_TABLE, 3));
    source.add(List.of(SourceRecord.of("junk", "s3cret", "{s3cret")));
    patiently()
        .until(
            () ->
                running.summary().sink("second").applied() == 3
                    && running.summary().sink("second").deadLettered() == 1);

    JsonNode page = Http.json(server.url() + "page.json");
    assertThat(page.at("/tables/1/name").asText()).isEqualTo(ODD_TABLE);
    assertThat(page.at("/tables/1/operations")).hasToString("{\"delete\":2,\"insert\":1}");
    assertThat(page.at("/tables/0/operations")).hasToString("{\"(unknown)\":1}");
    assertThat(page.at("/recentDeadLetters/0/position").asText()).contains("junk");
    assertThat(page.toString()).doesNotContain("s3cret");
    assertThat(get("metrics").body())
        .contains("table=\"a\\\"b\\\\c\\n<i>{é}\"")
        .doesNotContain("s3cret");
  }

  @Test
  void onLoopbackRefusesANameThatAnyoneCouldPointThere() throws IOException {
    for (String host : List.of("localhost:8000", "LOCALHOST", "127.0.0.1:1", "[::1]:9464")) {
      assertThat(statusFor(host)).as(host).contains(" 200 ");
    }
    for (String host : List.of("site.example:9464", "localhost.example", "127.0.0.1.example", "")) {
      assertThat(statusFor(host)).as(host).contains(" 403 ");
    }
    assertThat(new AllowedHosts("0.0.0.0", false).allows("cdcsink.example:9464")).isTrue();
    assertThat(new AllowedHosts("laptop", true).allows("Laptop:9464")).isTrue();
  }

  private String statusFor(String host) throws IOException {
    URI url = URI.create(server.url());
    try (var socket = new Socket(url.getHost(), url.getPort())) {
      socket
          .getOutputStream()
          .write(
              "GET /health HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n"
                  .formatted(host)
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8)
          .lines()
          .findFirst()
          .orElseThrow();
    }
  }

  @Test
  void runsWithDefaultSettingsDoNotCollide() throws Exception {
    try (StatusServer one = StatusServer.at(new ListenAddress.Default()).orElseThrow();
        StatusServer two = StatusServer.at(new ListenAddress.Default()).orElseThrow()) {
      serve(one);
      serve(two);

      assertThat(two.url()).startsWith("http://127.0.0.1:").isNotEqualTo(one.url());
      assertThat(Http.get(two.url() + "health").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aStandbyAndAHungRunAreNamedApartFromAnOutage() {
    assertThat(StateName.of(new Health(Health.State.DOWN, "", true, true))).isEqualTo("standby");
    assertThat(StateName.of(new Health(Health.State.DOWN, "", false, false))).isEqualTo("stalled");
    assertThat(StateName.of(new Health(Health.State.DOWN, ""))).isEqualTo("down");
  }

  @Test
  void historyIsBounded() {
    var history = new History(running);
    IntStream.range(0, 1000).forEach(i -> history.sample());

    assertThat(history.samples()).hasSize(301);
  }
}
