package io.cdcsink.testkit.server;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** The shared servers as containers, for {@code -Dservers=docker}: one of each per JVM. */
final class Containers {
  private static final Map<String, String> ADDRESSES = new ConcurrentHashMap<>();

  private Containers() {}

  static boolean areWanted() {
    return "docker".equals(System.getProperty("servers"));
  }

  static String kafka() {
    return ADDRESSES.computeIfAbsent(
        "kafka",
        name -> {
          // A broker must know its outside port before it starts.
          int port = Server.freePort();
          var container = new GenericContainer<>("apache/kafka:4.4.0");
          container.setPortBindings(List.of("127.0.0.1:" + port + ":" + port));
          KafkaServer.settings("0.0.0.0", port, 9093)
              .forEach(
                  (key, value) ->
                      container.addEnv(
                          "KAFKA_" + key.toUpperCase(Locale.ROOT).replace('.', '_'), value));
          container.waitingFor(Wait.forLogMessage(".*Kafka Server started.*", 1)).start();
          return "127.0.0.1:" + port;
        });
  }

  static String elasticsearch() {
    return "http://"
        + start(
            "elasticsearch:" + ElasticsearchServer.VERSION,
            9200,
            ".*\"started.*",
            Map.of(
                "discovery.type",
                "single-node",
                "xpack.security.enabled",
                "false",
                "cluster.routing.allocation.disk.threshold_enabled",
                "false",
                "ES_JAVA_OPTS",
                "-Xms512m -Xmx512m"));
  }

  /** Starts a container, and returns its "host:port". */
  static String start(String image, int port, String readyLine, Map<String, String> environment) {
    return ADDRESSES.computeIfAbsent(
        image,
        name -> {
          var container = new GenericContainer<>(image);
          container.addExposedPort(port);
          environment.forEach(container::addEnv);
          container.setWaitStrategy(
              Wait.forLogMessage(readyLine, 1).withStartupTimeout(Duration.ofMinutes(3)));
          container.start();
          return container.getHost() + ":" + container.getMappedPort(port);
        });
  }
}
