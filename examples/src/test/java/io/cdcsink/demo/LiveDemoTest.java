package io.cdcsink.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.testkit.server.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LiveDemoTest {
  @Test
  void thePrintedPageShowsWritesReplaysAndADeadLetter() throws Exception {
    var out = new ByteArrayOutputStream();
    Servers servers = Servers.start();
    try (RedisServer redis = servers.redis();
        var demo = new LiveDemo(servers, new PrintStream(out, true, UTF_8))) {
      IntStream.range(0, 9 * Traffic.STEPS_A_SECOND).forEach(i -> demo.step());

      Matcher address = Pattern.compile("Status page: (\\S+)").matcher(out.toString(UTF_8));
      assertThat(address.find()).isTrue();
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(
              () -> {
                try (InputStream metrics =
                    URI.create(address.group(1) + "metrics").toURL().openStream()) {
                  assertThat(new String(metrics.readAllBytes(), UTF_8))
                      .containsPattern("outcome=\"applied\".*sink=\"elasticsearch\"")
                      .containsPattern("outcome=\"(replayed|stale)\".*sink=\"redis\"")
                      .containsPattern("outcome=\"dead_lettered\".*sink=\"postgres\"");
                }
              });
      assertThat(redis.rows("orders")).isNotEmpty();
    }
  }
}
