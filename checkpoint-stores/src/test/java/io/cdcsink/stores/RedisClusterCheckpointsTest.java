package io.cdcsink.stores;

import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.contract.CheckpointStoreContract;
import io.cdcsink.testkit.server.RedisCluster;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisClusterCheckpointsTest extends CheckpointStoreContract {
  private final RedisCluster cluster = RedisCluster.shared();

  @Override
  protected CheckpointStore newStore() {
    return RedisCheckpoints.of(cluster.url());
  }

  @Override
  protected void damage(String pipeline, String partition) {
    cluster.nodes().get(0).command("HSET", "cdcsink/checkpoints:" + pipeline, partition, "garbage");
  }

  @Test
  void dataAndCheckpointsShareTheClusterAndTheUsersClient() {
    String table = "t" + UUID.randomUUID();
    var changes =
        IntStream.range(0, 50).mapToObj(id -> insert(table, id)).toArray(TestChange[]::new);
    try (var client = RedisClusterClient.create(cluster.url())) {
      Supplier<RunSummary> run =
          () ->
              CdcPipeline.from(MemorySource.of(changes))
                  .name(table)
                  .checkpoints(RedisCheckpoints.of(client))
                  .to(RedisSink.builder(client).build())
                  .run()
                  .block();

      assertThat(run.get().records()).isEqualTo(50);
      assertThat(run.get().records()).isZero();
    }
    assertThat(cluster.rows(table)).hasSize(50);
  }
}
