package io.cdcsink.cli.internal.status;

import static io.cdcsink.cli.internal.status.Program.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutageTest {
  @Test
  void aKilledRedisShowsInHealthLagAndThePageAndClearsByItself(@TempDir Path folder)
      throws Exception {
    try (var run = new LiveRun(folder)) {
      run.publishOrders(10);
      patiently().until(() -> run.cache.rows("orders").size() == 10);
      assertThat(Http.get(run.url() + "health").statusCode()).isEqualTo(200);

      run.cache.kill();
      run.publishOrders(300);
      patiently().until(() -> run.metric("cdcsink_sink_up", "cache").sum() == 0);
      // The buffer is full, so these stay in Kafka.
      run.publishOrders(3000);

      patiently().until(() -> run.metric("cdcsink_lag_records", "cache").sum() == 3300);
      double seconds = lagSeconds(run);
      assertThat(seconds).isGreaterThan(3600);
      patiently().until(() -> lagSeconds(run) > seconds);
      assertThat(run.metric("cdcsink_sink_up", "steady").sum()).isOne();
      HttpResponse<String> health = Http.get(run.url() + "health");
      assertThat(health.statusCode()).isEqualTo(503);
      assertThat(health.body())
          .startsWith("{\"state\":\"down\",\"reason\":\"sink cache is unavailable: ");
      assertThat(Http.get(run.url() + "health/live").statusCode()).isEqualTo(200);
      JsonNode shown = Http.json(run.url() + "page.json").at("/sinks/0");
      assertThat(shown.get("up").asBoolean()).isFalse();
      assertThat(shown.get("lagRecords").asLong()).isEqualTo(3300);
      assertThat(shown.get("lastError").asText()).contains("Redis");

      run.cache.restart();

      // Together, since the restart has the partitions taken on anew.
      patiently()
          .untilAsserted(
              () -> {
                assertThat(run.metric("cdcsink_lag_records", "cache").max()).hasValue(0);
                assertThat(lagSeconds(run)).isZero();
                assertThat(run.cache.keys("orders:")).hasSizeGreaterThanOrEqualTo(3300);
                assertThat(Http.get(run.url() + "health").body())
                    .isEqualTo("{\"state\":\"up\",\"reason\":\"\"}");
                assertThat(Http.json(run.url() + "page.json").at("/sinks/0/up").asBoolean())
                    .isTrue();
              });
    }
  }

  private static double lagSeconds(LiveRun run) throws Exception {
    return run.metric("cdcsink_lag_time_seconds", "cache").max().orElseThrow();
  }
}
