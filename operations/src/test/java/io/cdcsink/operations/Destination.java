package io.cdcsink.operations;

import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.ElasticsearchServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.sync.RedisAdvancedClusterCommands;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real destination of one test's own, with a way to tamper with it behind the sink's back. */
abstract class Destination {
  final String table = "t" + UUID.randomUUID().toString().replace("-", "");

  abstract Sink sink();

  abstract void put(String id, String status);

  abstract void delete(String id);

  /** Lets the table share a target that another has written, as release 0.1.0 did. */
  void shareTarget() {}

  static Stream<Destination> all() {
    return Stream.of(new Elasticsearch(), new Postgres(), new RedisJson(), new RedisHashes());
  }

  TestChange order(long id, long version) {
    return TestChange.update(table, id)
        .at(version)
        .with("status", "v" + version)
        .with("total", new BigDecimal("1.50"));
  }

  @Override
  public String toString() {
    return getClass().getSimpleName();
  }

  static final class Elasticsearch extends Destination {
    private final ElasticsearchServer server = ElasticsearchServer.shared();

    @Override
    Sink sink() {
      return ElasticsearchSink.builder(server.url()).name("copy").build();
    }

    @Override
    void put(String id, String status) {
      server.call(
          "POST",
          "/" + table + "/_update/" + id,
          "{\"doc\":{\"status\":\"%s\"},\"doc_as_upsert\":true}".formatted(status));
    }

    @Override
    void delete(String id) {
      server.call("DELETE", "/" + table + "/_doc/" + id, "");
    }
  }

  static final class Postgres extends Destination {
    private final PostgresDatabase db = PostgresServer.shared().newDatabase();

    Postgres() {
      db.execute(
          "CREATE TABLE "
              + table
              + " (id bigint PRIMARY KEY, status char(8), total numeric(9,3), own serial)");
    }

    @Override
    Sink sink() {
      return PostgresSink.builder(db.url()).name("copy").build();
    }

    @Override
    void put(String id, String status) {
      db.execute(
          "INSERT INTO %s (id, status) VALUES (%s, '%s') ON CONFLICT (id) DO UPDATE SET status = excluded.status"
              .formatted(table, id, status));
    }

    @Override
    void shareTarget() {
      db.execute(
          "UPDATE cdcsink.targets SET sources = sources || 'test.test.public.%s'::text"
              .formatted(table));
    }

    @Override
    void delete(String id) {
      db.execute("DELETE FROM " + table + " WHERE id = " + id);
    }
  }

  static final class RedisJson extends Destination {
    private final RedisServer server = RedisServer.shared();

    @Override
    Sink sink() {
      return RedisSink.builder(server.url()).name("copy").build();
    }

    @Override
    void put(String id, String status) {
      server.command(
          "SET",
          table + ":" + id,
          "{\"total\": 1.5, \"id\": %s, \"status\": \"%s\"}".formatted(id, status));
    }

    @Override
    void delete(String id) {
      server.command("DEL", table + ":" + id);
    }
  }

  static final class RedisHashes extends Destination {
    private final RedisCluster cluster = RedisCluster.shared();

    @Override
    Sink sink() {
      return RedisSink.builder(cluster.url()).name("copy").asHash().build();
    }

    @Override
    void put(String id, String status) {
      run(redis -> redis.hset(table + ":" + id, "status", status));
    }

    @Override
    void delete(String id) {
      run(redis -> redis.del(table + ":" + id));
    }

    private void run(Consumer<RedisAdvancedClusterCommands<String, String>> command) {
      try (var client = RedisClusterClient.create(cluster.url())) {
        command.accept(client.connect().sync());
      }
    }
  }
}
