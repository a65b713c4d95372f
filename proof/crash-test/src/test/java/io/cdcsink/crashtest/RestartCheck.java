package io.cdcsink.crashtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.crashtest.harness.ChildJvm;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The default session timeout, against brokers with other limits than the shared broker's. */
class RestartCheck {
  /** The least that a restart can take under the Kafka client's own defaults. */
  private static final Duration KAFKAS_SESSION = Duration.ofSeconds(42);

  private final String table = "t" + UUID.randomUUID().toString().substring(0, 8);

  @Test
  void aKilledInstanceDoesNotWaitOutKafkasOwnSessionTimeout() throws IOException {
    var brokerDefaults =
        Map.of("group.initial.rebalance.delay.ms", "3000", "group.min.session.timeout.ms", "6000");
    RedisServer redis = RedisServer.shared();
    try (var kafka = KafkaServer.start(brokerDefaults)) {
      String topic = publish(kafka, 1);
      ProcessBuilder instance =
          ChildJvm.of(Instance.class, List.of(), kafka.bootstrapServers(), topic, redis.url())
              .redirectErrorStream(true)
              .redirectOutput(Path.of("target", "restart.log").toFile());
      Process running = instance.start();
      try {
        await().atMost(Duration.ofMinutes(2)).until(() -> redis.rows(table).containsKey("1"));
        running.destroyForcibly().onExit().join();
        long killed = System.nanoTime();
        running = instance.start();
        publish(kafka, 2);

        await().atMost(KAFKAS_SESSION).until(() -> redis.rows(table).containsKey("2"));
        System.out.printf("writing again after %d ms%n", (System.nanoTime() - killed) / 1_000_000);
      } finally {
        running.destroyForcibly();
      }
    }
  }

  @Test
  void aBrokerThatRefusesTheDefaultSessionTimeoutIsStillRead() {
    try (var kafka = KafkaServer.start(Map.of("group.min.session.timeout.ms", "30000"))) {
      var source = source(kafka.bootstrapServers(), publish(kafka, 1)).stopAtEnd().build();
      var sink = MemorySink.create();

      CdcPipeline.from(source).to(sink).run().block();

      assertThat(sink.rows(table)).containsOnlyKeys("1");
    }
  }

  /** Returns the topic. */
  private String publish(KafkaServer kafka, int id) {
    var record = TestChange.insert(table, id).at(id).toRecord();
    kafka.publish(List.of(record));
    return record.topic();
  }

  private static KafkaSource.Builder source(String servers, String topic) {
    return KafkaSource.builder().bootstrapServers(servers).groupId(topic).topics(topic);
  }

  static final class Instance {
    private Instance() {}

    /** Takes Kafka's address, the topic and Redis's URL. */
    public static void main(String[] args) {
      CdcPipeline.from(source(args[0], args[1]).build())
          .to(RedisSink.builder(args[2]).build())
          .run()
          .block();
    }
  }
}
