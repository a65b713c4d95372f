package io.cdcsink.redis;

import static io.cdcsink.redis.Runs.awaitState;
import static io.cdcsink.redis.Runs.failureOf;
import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Endpoint;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class OutagesTest {
  private static final String TABLE = "orders";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final MemorySource source = MemorySource.unbounded();
  private int sent;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFullServerIsWaitedFor(boolean asHash) {
    try (var redis = RedisServer.start(Map.of("maxmemory", "1"))) {
      var builder = RedisSink.builder(redis.url());
      try (var run = start(asHash ? builder.asHash() : builder)) {
        send();
        awaitState(run, Health.State.DOWN, "out of memory");
        assertThat(redis.keys("")).isEmpty();

        redis.command("CONFIG", "SET", "maxmemory", "0");

        awaitAllIn(List.of(redis), run);
      }
    }
  }

  @Test
  void workThatLosesItsConnectionToAnotherLanesOutageReportsThatOutage() {
    try (var redis = RedisServer.start(Map.of("maxmemory", "1"))) {
      var connection = new Connection(Endpoint.of(redis.url()), PATIENCE);
      connection.open(session -> Mono.empty()).block();
      byte[] key = {'k'};

      // The second command is in flight, and never answered, when the first one fails.
      redis.command("CLIENT", "PAUSE", "60000", "WRITE");
      var refused = connection.use(session -> session.commands().set(key, key)).then().toFuture();
      var cutOff = connection.use(session -> session.commands().blpop(0, key)).then().toFuture();
      redis.command("CLIENT", "UNPAUSE");

      assertThatThrownBy(refused::join).hasMessageContaining("out of memory");
      assertThatThrownBy(cutOff::join).hasMessageContaining("out of memory");
      connection.close().block();
    }
  }

  @Test
  void aReadOnlyReplicaIsWaitedFor() {
    try (var redis = RedisServer.start(Map.of());
        var primary = RedisServer.start(Map.of());
        var run = start(RedisSink.builder(redis.url()))) {
      redis.command("REPLICAOF", "127.0.0.1", String.valueOf(primary.port()));
      awaitReplicating(redis);
      send();
      awaitState(run, Health.State.DOWN, "read-only replica");
      failureOf(RedisSink.builder(redis.url()).build()).hasMessageContaining("read-only replica");

      redis.command("REPLICAOF", "NO", "ONE");

      awaitAllIn(List.of(redis), run);
    }
  }

  @Test
  void anEmptiedScriptCacheIsNoOutage() {
    try (var redis = RedisServer.start(Map.of())) {
      Sink sink = RedisSink.builder(redis.url()).build();
      var batch = new Batch(List.of(insert(TABLE, 1).toChange()));
      sink.open().then(sink.write(batch)).block();

      redis.command("SCRIPT", "FLUSH");

      assertThat(sink.write(batch).block()).isEqualTo(batch.allApplied());
      sink.close().block();
    }
  }

  @Test
  void aRestartLosesNothingAndKeepsTheGuards() {
    try (var redis = RedisServer.start(Map.of("appendonly", "yes", "appendfsync", "always"));
        var run = start(RedisSink.builder(redis.url()))) {
      source.add(delete(TABLE, "deleted").at(9));
      send();
      awaitAllIn(List.of(redis), run);
      await().until(() -> run.summary().sink("redis").applied() == sent + 1);

      redis.kill();
      source.add(insert(TABLE, "deleted").at(8));
      send();
      awaitState(run, Health.State.DOWN, redis.address());
      redis.restart();

      awaitAllIn(List.of(redis), run);
      await().until(() -> run.summary().sink("redis").stale() == 1);
    }
  }

  @Test
  void aWriteWaitsForItsReplicas() {
    try (var primary = RedisServer.start(Map.of());
        var run = start(RedisSink.builder(primary.url()).waitForReplicas(1))) {
      send();
      awaitState(run, Health.State.DOWN, "0 of 1 Redis replicas");
      assertThat(run.summary().sink("redis").applied()).isZero();

      try (var replica = replicaOf(primary)) {
        awaitAllIn(List.of(replica), run);
      }
    }
  }

  @Test
  void sentinelLeadsToTheNewPrimary() {
    try (var primary = RedisServer.start(Map.of());
        var replica = replicaOf(primary);
        var sentinel = RedisServer.startSentinel("shop", primary, Map.of());
        var run = start(RedisSink.builder(sentinel.url()))) {
      send();
      awaitAllIn(List.of(replica), run);
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  sentinel
                      .command("SENTINEL", "REPLICAS", "shop")
                      .toString()
                      .contains("master-link-status, ok"));

      primary.kill();
      send();

      awaitAllIn(List.of(replica), run);
    }
  }

  @Test
  void aClusterLeadsToTheNewPrimary() {
    try (var cluster = RedisCluster.start(Duration.ofSeconds(1))) {
      List<RedisServer> primaries = cluster.nodes();
      RedisServer replica = cluster.addReplicaOf(primaries.get(0));
      List<RedisServer> survivors = List.of(replica, primaries.get(1), primaries.get(2));
      try (var run = start(RedisSink.builder(cluster.url()))) {
        send();
        awaitAllIn(survivors, run);

        primaries.get(0).kill(); // the one that the URL names
        send();

        awaitAllIn(survivors, run);
      }
    }
  }

  private RunningPipeline start(RedisSink.Builder sink) {
    RunningPipeline run =
        CdcPipeline.from(source).delivery(Runs.QUICK_RETRIES).to(sink.build()).start();
    awaitState(run, Health.State.UP, "");
    return run;
  }

  private void send() {
    for (int i = 0; i < 100; i++) {
      source.add(insert(TABLE, sent++));
    }
  }

  /** Counts keys, since a replica in a Cluster lists them but does not serve them. */
  private void awaitAllIn(List<RedisServer> nodes, RunningPipeline run) {
    await()
        .atMost(PATIENCE)
        .ignoreExceptions() // a replica is loading
        .untilAsserted(
            () ->
                assertThat(nodes.stream().mapToInt(node -> node.keys(TABLE + ":").size()).sum())
                    .as(run.health().toString())
                    .isEqualTo(sent));
    awaitState(run, Health.State.UP, "");
  }

  private static RedisServer replicaOf(RedisServer primary) {
    var replica = RedisServer.start(Map.of("replicaof", "127.0.0.1 " + primary.port()));
    awaitReplicating(replica);
    return replica;
  }

  private static void awaitReplicating(RedisServer replica) {
    await()
        .atMost(PATIENCE)
        .until(() -> replica.command("INFO", "replication").toString().contains("link_status:up"));
  }
}
