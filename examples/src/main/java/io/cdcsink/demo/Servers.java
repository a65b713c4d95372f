package io.cdcsink.demo;

import static java.util.Objects.requireNonNull;

import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import java.util.Map;
import java.util.concurrent.Callable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Kafka and the three destinations, on loopback. The test kit ends them with this process. */
record Servers(
    KafkaServer kafka,
    ElasticsearchServer elasticsearch,
    PostgresDatabase postgres,
    RedisServer redis) {

  /** Starts all four at once, and waits until they are ready. */
  static Servers start() {
    return requireNonNull(
        Mono.zip(
                starting(KafkaServer::shared),
                starting(ElasticsearchServer::shared),
                starting(() -> PostgresServer.shared().newDatabase()),
                starting(() -> RedisServer.start(Map.of())))
            .map(all -> new Servers(all.getT1(), all.getT2(), all.getT3(), all.getT4()))
            .block());
  }

  private static <T> Mono<T> starting(Callable<T> server) {
    return Mono.fromCallable(server).subscribeOn(Schedulers.boundedElastic());
  }
}
