package io.cdcsink.crashtest.bounds;

import static io.cdcsink.crashtest.bounds.Tour.SECRET;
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
    Sites shared = Sites.create(1);
    // An index that the sink creates would refuse no value.
    ElasticsearchServer.shared().call("PUT", "/" + shared.name(), "");
    try (var postgres = PostgresServer.startSecured(Map.of("fsync", "off"));
        var redis = RedisServer.start(Map.of("requirepass", SECRET))) {
      PostgresDatabase database = postgres.newDatabase();
      database.execute(Sites.createTable(shared.name()));
      database.execute("CREATE ROLE app SUPERUSER LOGIN PASSWORD '" + SECRET + "'");
      var sites =
          new Sites(
              shared.name(),
              shared.kafka(),
              shared.elasticsearch().replace("//", "//app:" + SECRET + "@"),
              "postgresql://app:%s@%s/%s".formatted(SECRET, postgres.address(), database.name()),
              "redis://:%s@%s".formatted(SECRET, redis.address()));

      String output =
          Tour.inChild(
              Child.class,
              List.of("-Dorg.slf4j.simpleLogger.log.org.apache.kafka=info"),
              sites,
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
        Sites sites = Sites.parse(args);
        Path folder = Path.of(args[5]);
        var tour = new Tour(sites, folder);
        tour.run();
        wrongAddresses(tour, sites, folder);
        wrongKafkaLogins(tour, sites);
        malformedUrls(sites);
        status = 0;
      } catch (RuntimeException e) {
        Tour.showError(e);
      } finally {
        System.exit(status);
      }
    }

    /** A wrong password, and then a server that drops each connection. */
    private static void wrongAddresses(Tour tour, Sites sites, Path folder) {
      String[] wrong =
          Stream.of(sites.words())
              .map(w -> w.replace(SECRET, SECRET + "-wrong"))
              .toArray(String[]::new);
      try (var proxied = new Proxied(sites)) {
        proxied.proxies().forEach(proxy -> proxy.cut());
        for (Sites bad : List.of(Sites.parse(wrong), proxied.sites())) {
          bad.sinks()
              .forEach(
                  sink ->
                      tour.toItsEnd(CdcPipeline.from(MemorySource.of(List.of())), List.of(sink)));
          for (CheckpointStore store : bad.stores(folder)) {
            tour.toItsEnd(
                CdcPipeline.from(MemorySource.of(List.of())).checkpoints(store),
                List.of(MemorySink.create()));
          }
        }
      }
    }

    private static void wrongKafkaLogins(Tour tour, Sites sites) {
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
        tour.toItsEnd(
            tour.pipeline(sites.source().properties(properties)), List.of(MemorySink.create()));
        tour.toItsEnd(
            CdcPipeline.from(MemorySource.of(List.of()))
                .deadLetters(KafkaDeadLetters.of(sites.kafka(), "dead", properties)),
            List.of(MemorySink.create()));
      }
      // Kafka's addresses take no password, but people who know other servers try.
      String servers = "app:" + SECRET + "@" + sites.kafka();
      orShowRefusal(
          () ->
              tour.toItsEnd(
                  tour.pipeline(sites.source().bootstrapServers(servers)),
                  List.of(MemorySink.create())));
      orShowRefusal(
          () ->
              tour.toItsEnd(
                  CdcPipeline.from(MemorySource.of(List.of()))
                      .deadLetters(KafkaDeadLetters.of(servers, "dead")),
                  List.of(MemorySink.create())));
    }

    /** Only built: none of these is connected to. */
    private static void malformedUrls(Sites sites) {
      for (String damage : List.of("/x", "#x", "?x", "%zz", " x", "@x", "\n", ",x")) {
        UnaryOperator<String> damaged = url -> url.replace(SECRET, SECRET + damage);
        orShowRefusal(
            () -> Tour.show(ElasticsearchSink.builder(damaged.apply(sites.elasticsearch()))));
        orShowRefusal(() -> Tour.show(PostgresSink.builder(damaged.apply(sites.postgres()))));
        orShowRefusal(() -> Tour.show(PostgresCheckpoints.of(damaged.apply(sites.postgres()))));
        orShowRefusal(() -> Tour.show(RedisSink.builder(damaged.apply(sites.redis()))));
        orShowRefusal(() -> Tour.show(RedisCheckpoints.of(damaged.apply(sites.redis()))));
      }
    }

    private static void orShowRefusal(Runnable work) {
      try {
        work.run();
      } catch (IllegalArgumentException e) {
        Tour.showError(e);
      }
    }
  }
}
