package io.cdcsink.redis.internal.client;

import io.cdcsink.failure.UnavailableException;
import io.lettuce.core.cluster.api.reactive.RedisClusterReactiveCommands;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Asks each primary which slots it has, since the client's own map may be old. */
final class SlotOwners {
  /** The epoch shows a slot that went away and came back. */
  private record Owned(long epoch, List<Integer> slots) {}

  private SlotOwners() {}

  /** Fails unless these primaries had all the slots, and none moved, throughout the work. */
  static <T> Flux<T> whileUnchanged(
      Flux<RedisClusterReactiveCommands<byte[], byte[]>> primaries, int slots, Flux<T> work) {
    Mono<Map<String, Owned>> owners =
        primaries
            .flatMap(RedisClusterReactiveCommands::clusterNodes)
            .map(SlotOwners::myself)
            .collectMap(
                RedisClusterNode::getNodeId,
                node -> new Owned(node.getConfigEpoch(), node.getSlots()))
            .filter(all -> all.values().stream().mapToInt(own -> own.slots.size()).sum() >= slots)
            .switchIfEmpty(Mono.error(SlotOwners::moving));
    return owners.flatMapMany(
        before ->
            work.concatWith(
                owners.flatMap(
                    after -> after.equals(before) ? Mono.empty() : Mono.error(moving()))));
  }

  private static RedisClusterNode myself(String nodes) {
    String line = nodes.lines().filter(node -> node.contains("myself")).findFirst().orElseThrow();
    if (line.contains("->-") || line.contains("-<-")) {
      throw moving();
    }
    return ClusterPartitionParser.parse(line).getPartition(0);
  }

  private static UnavailableException moving() {
    return new UnavailableException(
        "the Redis Cluster is moving slots, so a scan must be repeated");
  }
}
