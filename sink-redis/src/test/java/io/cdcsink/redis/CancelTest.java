package io.cdcsink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Endpoint;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class CancelTest {
  /** Closing first would fail the command, and Reactor logs a failure that nobody waits for. */
  @Test
  void unansweredWorkIsCancelledBeforeItsConnectionIsClosed() {
    try (var redis = RedisServer.start(Map.of())) {
      var connection = new Connection(Endpoint.of(redis.url()), Duration.ofMinutes(1));
      connection.open(session -> Mono.empty()).block();
      Runnable slowCancel = () -> Mono.delay(Duration.ofMillis(300)).block();
      Disposable work =
          connection
              .use(
                  session ->
                      session.commands().blpop(0, "never".getBytes(UTF_8)).doOnCancel(slowCancel))
              .subscribe();
      awaitBlocked(redis, 1);

      String log =
          Runs.logOf(
              () -> {
                work.dispose();
                awaitBlocked(redis, 0);
                connection.close().block();
              });

      assertThat(log).doesNotContain("onErrorDropped");
    }
  }

  private static void awaitBlocked(RedisServer redis, int clients) {
    await()
        .until(
            () ->
                redis.command("INFO", "clients").toString().contains("blocked_clients:" + clients));
  }
}
