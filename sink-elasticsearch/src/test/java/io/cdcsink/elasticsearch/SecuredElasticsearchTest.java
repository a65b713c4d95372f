package io.cdcsink.elasticsearch;

import static io.cdcsink.elasticsearch.Deliveries.deadLettersOf;
import static io.cdcsink.elasticsearch.Deliveries.deliver;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.update;
import static io.cdcsink.testkit.server.ElasticsearchServer.PASSWORD;
import static io.cdcsink.testkit.server.ElasticsearchServer.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Delivery;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.ElasticsearchServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What needs a node of its own: TLS and logins, tight limits, and a crash. */
class SecuredElasticsearchTest {
  @AutoClose
  private static final ElasticsearchServer server =
      ElasticsearchServer.startSecured(
          Map.of("http.max_content_length", "2mb", "indexing_pressure.memory.limit", "1mb"));

  private final String table = Deliveries.newName();

  private static ElasticsearchSink.Builder anonymous() {
    return ElasticsearchSink.builder(server.url()).caCertificate(Certificate.loopback().pem());
  }

  private static ElasticsearchSink.Builder sink() {
    return anonymous().credentials(USER, PASSWORD);
  }

  @Test
  void logsInWithAPasswordInTheUrl() {
    String url =
        server.url().replace("//", "//" + USER + ":" + PASSWORD.replace("-", "%2D") + "@") + "/";

    deliver(
        ElasticsearchSink.builder(url).caCertificate(Certificate.loopback().pem()),
        update(table, 1));

    assertThat(server.rows(table)).containsOnlyKeys("1");
  }

  @Test
  void namesAWrongLoginOrCertificate() {
    assertThatThrownBy(
            () -> deliver(anonymous().credentials(USER, "wrong-s3cret"), update(table, 1)))
        .hasMessageContaining("refused the login")
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(() -> deliver(anonymous().apiKey("bm86bm8="), update(table, 1)))
        .hasMessageContaining("refused the login");
    assertThatThrownBy(() -> deliver(ElasticsearchSink.builder(server.url()), update(table, 1)))
        .hasMessageContainingAll("TLS", "caCertificate");
    assertThatThrownBy(
            () ->
                deliver(
                    ElasticsearchSink.builder(server.url().replace("https", "http")),
                    update(table, 1)))
        .hasMessageContaining("Check the URL");
  }

  @Test
  void anApiKeyNeedsOnlyTheDocumentedPrivileges() {
    var limited =
        anonymous()
            .apiKey(
                apiKey(
                    "\"read\",\"write\",\"view_index_metadata\",\"create_index\",\"maintenance\""));

    deliver(
        limited,
        update(table, 1).at(1),
        update(table, 2).at(1),
        TestChange.truncate(table).at(2),
        update(table, 3).at(3).with("price", 1.5),
        delete(table, 4).at(3));

    assertThat(server.rows(table)).containsOnlyKeys("3");
    assertThat(server.request("GET", "/" + table + "/_mapping/field/price", "").body())
        .contains("\"double\"");
    assertThatThrownBy(() -> deliver(limited, update("other-" + table, 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("privilege");
  }

  @Test
  void saysWhichLineToAddToAStrictMappingThatItMayNotChange() {
    var limited = anonymous().apiKey(apiKey("\"read\",\"view_index_metadata\",\"create_index\""));
    server.call(
        "PUT",
        "/" + table,
        "{\"mappings\":{\"dynamic\":\"strict\",\"properties\":{\"id\":{\"type\":\"long\"}}}}");

    assertThatThrownBy(() -> deliver(limited, update(table, 1)))
        .hasMessageContaining("\"_cdc\": {\"type\": \"object\", \"enabled\": false}");
  }

  private String apiKey(String privileges) {
    String role =
        "{\"indices\":[{\"names\":[\"%s\",\"cdcsink-*\"],\"privileges\":[%s]},{\"names\":[\"cdcsink-*\"],\"privileges\":[\"write\"]}]}"
            .formatted(table, privileges);
    return server
        .call(
            "POST",
            "/_security/api_key",
            "{\"name\":\"k\",\"role_descriptors\":{\"r\":" + role + "}}")
        .text("encoded");
  }

  @Test
  void splitsABulkThatIsTooLargeAndRejectsOnlyALoneOversizedDocument() {
    List<TestChange> changes = new ArrayList<>();
    for (int id = 0; id < 30; id++) {
      changes.add(update(table, id).with("body", "x ".repeat(50_000)));
    }
    changes.add(7, update(table, 429).with("body", "x ".repeat(750_000)));
    changes.add(20, update(table, 413).with("body", "x ".repeat(1_250_000)));

    List<DeadLetter> letters = deadLettersOf(sink(), changes.toArray(TestChange[]::new));

    assertThat(server.rows(table)).hasSize(30);
    assertThat(letters)
        .hasSize(2)
        .allSatisfy(
            letter ->
                assertThat(letter.reason()).contains(letter.change().key().id(), "too large"));
  }

  @Test
  void retriesA429ItemWhileItsRejectedNeighbourIsADeadLetter() {
    server.call(
        "PUT",
        "/" + table,
        "{\"mappings\":{\"properties\":{\"_cdc\":{\"type\":\"object\",\"enabled\":false}}},\"settings\":{\"blocks.read_only_allow_delete\":true}}");
    server.call(
        "PUT", "/" + table + "-b", "{\"mappings\":{\"properties\":{\"n\":{\"type\":\"long\"}}}}");
    var deadLetters = new MemoryDeadLetters();
    var source =
        MemorySource.of(
            update(table, 1),
            update(table + "-b", 1).with("n", "no number"),
            update(table + "-b", 2));
    try (RunningPipeline run =
        CdcPipeline.from(source)
            .deadLetters(deadLetters)
            .delivery(Delivery.defaults().withLanes(1))
            .to(sink().build())
            .start()) {
      await()
          .until(() -> run.health().reason().contains("429") && deadLetters.letters().size() == 1);
      server.call("PUT", "/" + table + "/_settings", "{\"blocks.read_only_allow_delete\":null}");

      assertThat(run.completion().block().sink("elasticsearch").applied()).isEqualTo(2);
    }
  }

  @Test
  void outlastsACrashAndKeepsADeletedRowDeleted() {
    MemorySource source =
        MemorySource.unbounded().add(update(table, 1).at(8), delete(table, 1).at(9));
    try (RunningPipeline run = CdcPipeline.from(source).to(sink().build()).start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> source.committed() == 2);
      server.kill();
      source.add(update(table, 1).at(8), update(table, 2).at(10)).end();
      await().until(() -> run.health().state() == Health.State.DOWN);
      server.restart();

      assertThat(run.completion().block().sink("elasticsearch").stale()).isOne();
    }
    assertThat(server.rows(table)).containsOnlyKeys("2");
  }
}
