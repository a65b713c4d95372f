package io.cdcsink.crashtest.harness;

import io.cdcsink.crashtest.check.Copies;
import io.cdcsink.crashtest.check.Copy;
import io.cdcsink.crashtest.check.Item;
import io.cdcsink.crashtest.check.JoinedItems;
import io.cdcsink.testkit.internal.CompactedTopic;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.KafkaServer;
import io.cdcsink.testkit.server.OpenSearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisServer;
import io.cdcsink.testkit.server.Server;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** The four servers, of this run's own and set to lose nothing that they have acknowledged. */
public final class Servers implements AutoCloseable {
  public final KafkaServer kafka;
  public final ElasticsearchServer elasticsearch;
  public final PostgresServer postgres;
  public final PostgresDatabase database;
  public final RedisServer redis;

  /** One for all consumers, since a broker tells its clients one address. */
  final Proxy kafkaProxy;

  final Sinks sinks;
  private final CompactedTopic published;

  /** The copies besides PostgreSQL's and Redis's. */
  public enum Sinks {
    ELASTICSEARCH,
    /** OpenSearch stands behind {@link Servers#elasticsearch}. */
    OPENSEARCH_AND_KAFKA,
    /** Joined documents go to PostgreSQL, which also holds their state. */
    ELASTICSEARCH_AND_DOCUMENTS
  }

  public Servers(Sinks sinks) {
    this.sinks = sinks;
    var starting =
        CompletableFuture.supplyAsync(
            () ->
                sinks == Sinks.OPENSEARCH_AND_KAFKA
                    ? OpenSearchServer.start(Map.of())
                    : ElasticsearchServer.start(Map.of()));
    int proxied = Server.freePort();
    kafkaProxy = new Proxy(proxied);
    kafka =
        KafkaServer.start(
            Map.of(
                "listeners",
                "PROXIED://127.0.0.1:" + proxied,
                "advertised.listeners",
                "PROXIED://" + kafkaProxy.address(),
                "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms",
                "500",
                "log.flush.interval.messages",
                "1"));
    published = new CompactedTopic(kafka, Item.TABLE);
    postgres = PostgresServer.start(Map.of());
    database = postgres.newDatabase();
    database.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, rev int NOT NULL, body text NOT NULL);
        CREATE TABLE counts (change int PRIMARY KEY, times int NOT NULL)
        """);
    if (hasDocuments()) {
      database.execute(JoinedItems.TABLES);
    }
    redis = RedisServer.start(Map.of("appendonly", "yes", "appendfsync", "always"));
    elasticsearch = starting.join();
  }

  public boolean hasDocuments() {
    return sinks == Sinks.ELASTICSEARCH_AND_DOCUMENTS;
  }

  /** By name. */
  public Map<String, Copy> copies() {
    Map<String, Copy> copies = new TreeMap<>();
    copies.put("Elasticsearch", new Copies.InElasticsearch(elasticsearch));
    copies.put("PostgreSQL", new Copies.InPostgres(database));
    copies.put("Redis", new Copies.InRedis(redis));
    if (sinks == Sinks.OPENSEARCH_AND_KAFKA) {
      copies.put("Kafka", new Copies.InKafka(published));
    }
    return copies;
  }

  @Override
  public void close() {
    published.close();
    kafkaProxy.close();
    List.of(kafka, elasticsearch, postgres, redis).forEach(Server::close);
  }
}
