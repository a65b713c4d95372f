package io.cdcsink.redis;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** Each loss strikes a running pipeline whose source is idle. */
class LostRowsCheck {
  private static final String TABLE = "orders";

  private final MemorySource source = MemorySource.unbounded();
  private int sent;

  @Test
  void aFlushAndAKillWithUnsyncedWritesAreMended() {
    try (var redis = RedisServer.start(Map.of());
        var run = start(redis.url())) {
      send();
      redis.command("FLUSHALL");
      awaitAll(run, () -> redis.rows(TABLE));

      send();
      redis.command("SAVE");
      send();
      redis.kill();
      redis.restart();
      awaitAll(run, () -> redis.rows(TABLE));
    }
  }

  @Test
  void aFailoverToALaggingReplicaIsMended() {
    try (var primary = RedisServer.start(Map.of());
        var replica = RedisServer.start(Map.of("replicaof", "127.0.0.1 " + primary.port()));
        var run = start(primary.url())) {
      send();
      awaitAll(run, () -> replica.rows(TABLE));
      replica.command("REPLICAOF", "NO", "ONE");
      send();

      // The address stays, as it does behind a managed service's name.
      primary.command("REPLICAOF", "127.0.0.1", String.valueOf(replica.port()));
      until(() -> primary.rows(TABLE).size() < sent);
      primary.command("REPLICAOF", "NO", "ONE");

      awaitAll(run, () -> primary.rows(TABLE));
    }
  }

  @Test
  void aFlushedPrimaryIsALossAndAMovedSlotIsNone() {
    try (var cluster = RedisCluster.start(Duration.ofMinutes(1))) {
      List<RedisServer> nodes = cluster.nodes();
      try (var run = start(cluster.url())) {
        send();
        nodes.get(1).command("FLUSHALL");
        awaitAll(run, () -> cluster.rows(TABLE));
        send();
      }
      beginMove(nodes.get(2), nodes.get(0));
      endMove(nodes.get(2), nodes.get(0), nodes);

      long read = source.recordsRead();
      try (var run = start(cluster.url())) {
        send();
        assertThat(source.recordsRead() - read).isEqualTo(50);

        beginMove(nodes.get(0), nodes.get(1));
        source.add(truncate(TABLE).at(9));
        Runs.awaitState(run, Health.State.DOWN, "moving");
        endMove(nodes.get(0), nodes.get(1), nodes);
        until(() -> cluster.rows(TABLE).isEmpty());
      }
    }
  }

  /** Of the last slot, which holds marks. */
  private static void beginMove(RedisServer from, RedisServer to) {
    to.command("CLUSTER", "SETSLOT", "16383", "IMPORTING", id(from));
    from.command("CLUSTER", "SETSLOT", "16383", "MIGRATING", id(to));
  }

  private static void endMove(RedisServer from, RedisServer to, List<RedisServer> all) {
    for (Object key : (List<?>) from.command("CLUSTER", "GETKEYSINSLOT", "16383", "100")) {
      from.command("MIGRATE", "127.0.0.1", String.valueOf(to.port()), key.toString(), "0", "9000");
    }
    to.command("CLUSTER", "SETSLOT", "16383", "NODE", id(to));
    all.forEach(node -> node.command("CLUSTER", "SETSLOT", "16383", "NODE", id(to)));
  }

  private static String id(RedisServer node) {
    return String.valueOf(node.command("CLUSTER", "MYID"));
  }

  private RunningPipeline start(String url) {
    return CdcPipeline.from(source)
        .delivery(Runs.QUICK_RETRIES)
        .to(RedisSink.builder(url).build())
        .start();
  }

  private void send() {
    for (int i = 0; i < 50; i++) {
      source.add(insert(TABLE, sent++));
    }
    until(() -> source.committed() == sent);
  }

  private void awaitAll(RunningPipeline run, Callable<Map<String, ?>> rows) {
    until(() -> rows.call().size() == sent && run.health().isUp());
  }

  private static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(40)).ignoreExceptions().until(condition);
  }
}
