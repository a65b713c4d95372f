package io.cdcsink.redis;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.contract.SinkContract;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

class ContractTest {
  // Of its own, since it flushes them.
  @AutoClose private static final RedisServer redis = RedisServer.start(Map.of());
  @AutoClose private static final RedisCluster cluster = RedisCluster.start(Duration.ofMinutes(1));

  abstract static class OnOneServer extends SinkContract {
    @Override
    protected Map<String, Row> readBack(String table) {
      return redis.rows(table);
    }

    @Override
    protected void emptyTable(String table) {
      redis.keys(table + ":").forEach(key -> redis.command("DEL", key));
    }

    @Override
    protected void loseTable(String table) {
      redis.command("FLUSHALL");
    }
  }

  @Nested
  class AsJson extends OnOneServer {
    @Override
    protected Sink newSink() {
      return RedisSink.builder(redis.url()).build();
    }
  }

  @Nested
  class AsHash extends OnOneServer {
    @Override
    protected Sink newSink() {
      return RedisSink.builder(redis.url()).asHash().build();
    }
  }

  @Nested
  class OnACluster extends SinkContract {
    @Override
    protected Sink newSink() {
      return RedisSink.builder(cluster.url()).build();
    }

    @Override
    protected Map<String, Row> readBack(String table) {
      return cluster.rows(table);
    }

    @Override
    protected void emptyTable(String table) {
      cluster
          .nodes()
          .forEach(node -> node.keys(table + ":").forEach(key -> node.command("DEL", key)));
    }

    @Override
    protected void loseTable(String table) {
      cluster.nodes().forEach(node -> node.command("FLUSHALL"));
    }
  }
}
