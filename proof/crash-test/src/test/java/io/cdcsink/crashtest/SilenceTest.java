package io.cdcsink.crashtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.crashtest.harness.Proxy;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Delivery;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SilenceTest {
  @Test
  void aWriteTimeoutEndsARedisConnectionThatNeverAnswers() {
    String table = "t" + UUID.randomUUID();
    MemorySource source = MemorySource.unbounded().add(TestChange.insert(table, 1));
    try (var proxy = new Proxy(RedisServer.shared().port());
        RunningPipeline run =
            CdcPipeline.from(source)
                .delivery(Delivery.defaults().withWriteTimeout(Duration.ofSeconds(2)))
                .to(RedisSink.builder("redis://" + proxy.address()).build())
                .start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> source.committed() == 1);

      proxy.loseReplies();
      source.add(TestChange.insert(table, 2));

      await().atMost(Duration.ofMinutes(1)).until(() -> source.committed() == 2);
      assertThat(run.sinks().get("redis").lastError()).contains("no answer");
    }
  }
}
