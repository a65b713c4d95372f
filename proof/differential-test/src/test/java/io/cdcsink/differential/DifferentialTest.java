package io.cdcsink.differential;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.differential.Result.Verdict;
import io.cdcsink.differential.stream.StreamKind;
import java.io.IOException;
import java.net.URI;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DifferentialTest {
  /** Its run ends with three right copies. */
  private static final long PLAIN_SEED = 7;

  private static Servers servers;

  @BeforeAll
  static void start() {
    servers = new Servers();
  }

  @AfterAll
  static void stop() {
    servers.close();
  }

  @Test
  void throughEachStreamTheCopiesEqualTheirPostgresSource() {
    var tally =
        new Tally(
            Campaign.run(servers, Dialect.POSTGRES, LongStream.of(4, 8, 11, 13, 15, 19, 24, 36), 6)
                .collectList()
                .block());

    assertThat(tally.with(Verdict.FAILED)).isEmpty();
    assertThat(tally.with(Verdict.RIGHT)).extracting(Result::stream).contains(StreamKind.values());
  }

  @Test
  void damageToEachCopyIsFound() throws IOException {
    try (var run = new SeedRun(servers, Dialect.POSTGRES, PLAIN_SEED)) {
      assertThat(run.run().verdict()).isEqualTo(Verdict.RIGHT);
      String orders = run.destinations.prefix() + "orders";

      servers
          .postgres
          .database(URI.create(run.destinations.postgres()).getPath().substring(1))
          .execute("UPDATE orders SET col_1x = NULL");
      servers.redis.command("DEL", servers.redis.keys(orders + ":").iterator().next());
      rebuildWithNothingIndexed(orders);

      assertThat(run.compare().remarks())
          .anyMatch(remark -> remark.startsWith("postgres orders.col_1x"))
          .anyMatch(remark -> remark.startsWith("redis orders lacks a row"))
          .anyMatch(remark -> remark.startsWith("search of orders.revision"))
          .noneMatch(remark -> remark.startsWith("elasticsearch"));
    }
  }

  private static void rebuildWithNothingIndexed(String index) throws IOException {
    var elasticsearch = servers.elasticsearch;
    String found = elasticsearch.request("GET", "/" + index + "/_search?size=100", "").body();
    elasticsearch.call("DELETE", "/" + index, "");
    elasticsearch.call("PUT", "/" + index, "{\"mappings\": {\"dynamic\": false}}");
    for (JsonNode hit :
        new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .readTree(found)
            .at("/hits/hits")) {
      elasticsearch.call("POST", "/" + index + "/_doc", hit.path("_source").toString());
    }
  }

  @Test
  void aRefusalThatWasNotPlantedFailsTheSeed() {
    try (var run = new SeedRun(servers, Dialect.POSTGRES, PLAIN_SEED)) {
      servers.elasticsearch.call(
          "PUT",
          "/" + run.destinations.prefix() + "orders",
          "{\"mappings\": {\"properties\": {\"revision\": {\"type\": \"ip\"}}}}");

      Result result = run.run();

      assertThat(result.verdict()).isEqualTo(Verdict.FAILED);
      assertThat(result.remarks().get(0)).containsPattern("^(stop|dead letter): .*revision");
    }
  }
}
