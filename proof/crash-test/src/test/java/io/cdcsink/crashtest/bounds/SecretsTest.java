package io.cdcsink.crashtest.bounds;

import static io.cdcsink.crashtest.bounds.EveryComponent.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaDeadLetters;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.stores.PostgresCheckpoints;
import io.cdcsink.stores.RedisCheckpoints;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads all that a JVM prints, with every library's log at its default level. */
class SecretsTest {
  @Test
  void noPasswordKeyOrValueIsShown(@TempDir Path folder) throws Exception {
    Endpoints shared = Endpoints.create(1);
    // An index that the sink creates would refuse no value.
    ElasticsearchServer.shared().call("PUT", "/" + shared.name(), "");
    try (var postgres = PostgresServer.startSecured(Map.of("fsync", "off"));
        var redis = RedisServer.start(Map.of("requirepass", SECRET))) {
      PostgresDatabase database = postgres.newDatabase();
      database.execute(Endpoints.createTable(shared.name()));
      database.execute("CREATE ROLE app SUPERUSER LOGIN PASSWORD '" + SECRET + "'");
      var endpoints =
          new Endpoints(
              shared.name(),
              shared.kafka(),
              shared.elasticsearch().replace("//", "//app:" + SECRET + "@"),
              "postgresql://app:%s@%s/%s".formatted(SECRET, postgres.address(), database.name()),
              "redis://:%s@%s".formatted(SECRET, redis.address()));

      String output =
          EveryComponent.inChild(
              Child.class,
              List.of("-Dorg.slf4j.simpleLogger.log.org.apache.kafka=info"),
              endpoints,
              folder);

      String basicAuth = Base64.getEncoder().encodeToString(("app:" + SECRET).getBytes(UTF_8));
      assertThat(output.lines().filter(line -> line.contains(SECRET) || line.contains(basicAuth)))
          .isEmpty();
      // The failures did happen, and what they quote did reach the one place that may hold it.
      assertThat(output)
          .contains(
              "sasl.jaas.config = [hidden]",
              "SQLSTATE 28P01",
              "SQLSTATE 22P02",
              "refused the user or password",
              "does not fit its mapping",
              "is available again",
              "MeterId{name='cdcsink",
              "Caused by: ");
      assertThat(folder.resolve("dead.jsonl")).content().contains("Cannot map " + SECRET);
    }
  }

  static final class Child {
    private Child() {}

    public static void main(String[] args) {
      int status = 1;
      try {
        Endpoints endpoints = Endpoints.parse(args);
        Path folder = Path.of(args[5]);
        var components = new EveryComponent(endpoints, folder);
        components.run();
        wrongAddresses(components, endpoints, folder);
        wrongKafkaLogins(components, endpoints);
        malformedUrls(endpoints);
        status = 0;
      } catch (RuntimeException e) {
        EveryComponent.showError(e);
      } finally {
        System.exit(status);
      }
    }

    /** A wrong password, and then a server that drops each connection. */
    private static void wrongAddresses(
        EveryComponent components, Endpoints endpoints, Path folder) {
      String[] wrong =
          Stream.of(endpoints.words())
              .map(w -> w.replace(SECRET, SECRET + "-wrong"))
              .toArray(String[]::new);
      try (var proxied = new Proxied(endpoints)) {
        proxied.proxies().forEach(proxy -> proxy.cut());
        for (Endpoints bad : List.of(Endpoints.parse(wrong), proxied.endpoints())) {
          bad.sinks()
              .forEach(
                  sink ->
                      components.toItsEnd(
                          CdcPipeline.from(MemorySource.of(List.of())), List.of(sink)));
          for (CheckpointStore store : bad.stores(folder)) {
            components.toItsEnd(
                CdcPipeline.from(MemorySource.of(List.of())).checkpoints(store),
                List.of(MemorySink.create()));
          }
        }
      }
    }

    private static void wrongKafkaLogins(EveryComponent components, Endpoints endpoints) {
      String login =
          "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"app\" ";
      for (String password :
          List.of("password=\"" + SECRET + "\";", "password=my " + SECRET + ";")) {
        Map<String, String> properties =
            Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                login + password,
                "ssl.key.password",
                SECRET,
                "basic.auth.user.info",
                "app:" + SECRET);
        components.toItsEnd(
            components.pipeline(endpoints.source().properties(properties)),
            List.of(MemorySink.create()));
        components.toItsEnd(
            CdcPipeline.from(MemorySource.of(List.of()))
                .deadLetters(KafkaDeadLetters.of(endpoints.kafka(), "dead", properties)),
            List.of(MemorySink.create()));
      }
      // Kafka's addresses take no password, but people who know other servers try.
      String servers = "app:" + SECRET + "@" + endpoints.kafka();
      orShowRefusal(
          () ->
              components.toItsEnd(
                  components.pipeline(endpoints.source().bootstrapServers(servers)),
                  List.of(MemorySink.create())));
      orShowRefusal(
          () ->
              components.toItsEnd(
                  CdcPipeline.from(MemorySource.of(List.of()))
                      .deadLetters(KafkaDeadLetters.of(servers, "dead")),
                  List.of(MemorySink.create())));
    }

    /** Only built: none of these is connected to. */
    private static void malformedUrls(Endpoints endpoints) {
      for (String damage : List.of("/x", "#x", "?x", "%zz", " x", "@x", "\n", ",x")) {
        UnaryOperator<String> damaged = url -> url.replace(SECRET, SECRET + damage);
        orShowRefusal(
            () ->
                EveryComponent.show(
                    ElasticsearchSink.builder(damaged.apply(endpoints.elasticsearch()))));
        orShowRefusal(
            () -> EveryComponent.show(PostgresSink.builder(damaged.apply(endpoints.postgres()))));
        orShowRefusal(
            () -> EveryComponent.show(PostgresCheckpoints.of(damaged.apply(endpoints.postgres()))));
        orShowRefusal(
            () -> EveryComponent.show(RedisSink.builder(damaged.apply(endpoints.redis()))));
        orShowRefusal(
            () -> EveryComponent.show(RedisCheckpoints.of(damaged.apply(endpoints.redis()))));
      }
    }

    private static void orShowRefusal(Runnable work) {
      try {
        work.run();
      } catch (IllegalArgumentException e) {
        EveryComponent.showError(e);
      }
    }
  }
}
