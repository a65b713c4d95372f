package io.cdcsink.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class ShopApplicationTest {
  private static final String TABLE = "spring_members";
  private static final String GROUP = "spring-copies";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final KafkaServer kafka = KafkaServer.shared();
  private final ElasticsearchServer elasticsearch = ElasticsearchServer.shared();
  private final PostgresDatabase postgres = PostgresServer.shared().newDatabase();
  private final HttpClient http = HttpClient.newHttpClient();

  @Test
  void runsWithTheApplicationAndReportsToActuator() throws Exception {
    postgres.execute("CREATE TABLE " + TABLE + " (id int PRIMARY KEY, tier text)");
    String topic =
        publish(
            TestChange.update(TABLE, 1).at(20).with("tier", "gold"),
            TestChange.insert(TABLE, 1).at(10).with("tier", "basic"),
            TestChange.insert(TABLE, 2).at(30).with("tier", "basic"),
            TestChange.delete(TABLE, 2).at(40));
    var expected = Map.of("1", Row.fromJson("{\"id\": 1, \"tier\": \"gold\"}"));

    try (RedisServer redis = RedisServer.start(Map.of());
        ConfigurableApplicationContext application = start(topic, redis)) {
      await().atMost(PATIENCE).until(() -> kafka.committed(GROUP) == 4);
      assertThat(elasticsearch.rows(TABLE)).isEqualTo(expected);
      assertThat(postgres.rows(TABLE, List.of("id"))).isEqualTo(expected);
      assertThat(redis.rows(TABLE)).isEqualTo(expected);
      assertThat(get(application, "metrics/cdcsink.records.read").body()).contains("\"value\":4.0");
      awaitHealth(application, 200, "\"state\":\"UP\"");

      redis.kill();
      publish(TestChange.update(TABLE, 1).at(50).with("tier", "platinum"));
      awaitHealth(application, 503, "Redis");
      redis.restart();
      await().atMost(PATIENCE).until(() -> kafka.committed(GROUP) == 5);
      awaitHealth(application, 200, "\"state\":\"UP\"");
    }

    try (var admin = kafka.admin()) {
      assertThat(admin.describeConsumerGroups(List.of(GROUP)).all().get().get(GROUP).members())
          .isEmpty();
    }
  }

  private String publish(TestChange... changes) {
    var records = Stream.of(changes).map(TestChange::toRecord).toList();
    kafka.publish(records);
    return records.get(0).topic();
  }

  private ConfigurableApplicationContext start(String topic, RedisServer redis) {
    return SpringApplication.run(
        ShopApplication.class,
        "--server.address=127.0.0.1",
        "--server.port=0",
        "--shop.kafka=" + kafka.bootstrapServers(),
        "--shop.topics=" + topic,
        "--shop.group=" + GROUP,
        "--shop.elasticsearch=" + elasticsearch.url(),
        "--shop.postgres=" + postgres.url(),
        "--shop.redis=" + redis.url());
  }

  private void awaitHealth(ConfigurableApplicationContext application, int status, String text) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              HttpResponse<String> health = get(application, "health/copies");
              assertThat(health.body()).contains(text);
              assertThat(health.statusCode()).isEqualTo(status);
            });
  }

  private HttpResponse<String> get(ConfigurableApplicationContext application, String endpoint)
      throws IOException, InterruptedException {
    String port = application.getEnvironment().getRequiredProperty("local.server.port");
    var uri = URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint);
    return http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
  }
}
