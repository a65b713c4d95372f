package io.cdcsink.redis;

import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One call writes the keys of many slots, as long as they stay on one primary. */
class ClusterTest {
  private static final int ROWS = 300;

  @AutoClose private static final RedisCluster cluster = RedisCluster.start(Duration.ofMinutes(1));

  private final String table = Runs.newTable();
  private final Sink sink = RedisSink.builder(cluster.url()).build();
  private final RedisServer first = cluster.nodes().get(0);
  private final RedisServer second = cluster.nodes().get(1);

  @BeforeEach
  void open() {
    cluster.nodes().forEach(node -> node.command("FLUSHALL"));
    sink.open().block();
  }

  @AfterEach
  void close() {
    sink.close().block();
  }

  @Test
  void aBatchTakesFewCalls() {
    write(id -> insert(table, id).with("kept", "x"));
    first.command("CONFIG", "RESETSTAT");

    write(id -> update(table, id).at(2).with("kept", TestChange.UNCHANGED).with("v", 2));

    assertThat(Runs.calls(first, "evalsha")).isBetween(1, 2);
    assertThat(cluster.rows(table).values())
        .hasSize(ROWS)
        .allMatch(row -> "x".equals(row.text("kept")) && "2".equals(row.text("v")));
  }

  @Test
  void aMovingSlotIsWaitedForAndThenFollowed() {
    String slot = lastSlotOnFirstNode();
    String target = String.valueOf(second.command("CLUSTER", "MYID"));
    second.command("CLUSTER", "SETSLOT", slot, "IMPORTING", "" + first.command("CLUSTER", "MYID"));
    first.command("CLUSTER", "SETSLOT", slot, "MIGRATING", target);

    assertThatThrownBy(() -> write(id -> insert(table, id)))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("moving a slot");
    assertThat(first.command("CLUSTER", "COUNTKEYSINSLOT", slot)).isEqualTo(0L);

    sink.marks().generation().block(); // reconnects, with a map of slots that is about to be old
    List.of(second, first, cluster.nodes().get(2))
        .forEach(node -> node.command("CLUSTER", "SETSLOT", slot, "NODE", target));
    write(id -> insert(table, id));

    assertThat(cluster.rows(table)).hasSize(ROWS);
    assertThat(second.command("CLUSTER", "COUNTKEYSINSLOT", slot)).isNotEqualTo(0L);
  }

  /** Such a client gets the same refusal as any client of a sharding proxy. */
  @Test
  void shardsBehindOneAddressGetAdviceForAProxyToo() {
    try (var client = RedisClient.create(nodeOf("cdcsink/probe").url())) {
      Sink single = RedisSink.builder(client).build();
      single.open().block();
      assertThatThrownBy(() -> single.write(new Batch(List.of(insert("t", 1).toChange()))).block())
          .hasMessageContainingAll("RedisClusterClient", "OSS Cluster API", "one shard");
      single.close().block();
    }
  }

  private static RedisServer nodeOf(String key) {
    return cluster.nodes().get(SlotHash.getSlot(key) * 3 / SlotHash.SLOT_COUNT);
  }

  private String lastSlotOnFirstNode() {
    return IntStream.range(0, ROWS)
        .map(id -> SlotHash.getSlot(table + ":" + id))
        .filter(slot -> slot < SlotHash.SLOT_COUNT / 3)
        .mapToObj(String::valueOf)
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  private void write(IntFunction<TestChange> change) {
    var batch =
        new Batch(IntStream.range(0, ROWS).mapToObj(change).map(TestChange::toChange).toList());
    assertThat(sink.write(batch).block()).isEqualTo(batch.allApplied());
  }
}
