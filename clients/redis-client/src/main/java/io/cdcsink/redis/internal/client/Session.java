package io.cdcsink.redis.internal.client;

import io.cdcsink.failure.UnavailableException;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.reactive.RedisClusterReactiveCommands;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One live connection, to a server or to a Cluster. */
public final class Session {
  /** A call holds the server up while it runs, and larger calls cost Lua more for each item. */
  private static final int ITEMS_PER_CALL = 100;

  private static final int KEYS_PER_SCAN = 1_000;
  private static final int CALLS_IN_FLIGHT = 256;
  private static final long REPLICA_WAIT_MILLIS = 2_000;

  private final StatefulConnection<byte[], byte[]> connection;
  private final RedisClusterReactiveCommands<byte[], byte[]> commands;
  private final Generation generation = new Generation();

  private Session(
      StatefulConnection<byte[], byte[]> connection,
      RedisClusterReactiveCommands<byte[], byte[]> commands) {
    this.connection = connection;
    this.commands = commands;
  }

  static Session of(StatefulRedisConnection<byte[], byte[]> connection) {
    return new Session(connection, connection.reactive());
  }

  /** Blocks. We reconnect after a failure, so the topology that the client knows may be old. */
  static Session connect(RedisClusterClient client) {
    client.refreshPartitions();
    var connection = client.connect(ByteArrayCodec.INSTANCE);
    var session = new Session(connection, connection.reactive());
    try {
      // Told not to queue, Lettuce rejects a command to a node that it has yet to connect to.
      session.primaries().blockLast();
      return session;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** On a Cluster, each goes to the node of its first key. */
  public RedisClusterReactiveCommands<byte[], byte[]> commands() {
    return commands;
  }

  public boolean isCluster() {
    return connection instanceof StatefulRedisClusterConnection;
  }

  /** The key's slot. One server has one slot, 0. */
  public int slot(byte[] key) {
    return isCluster() ? SlotHash.getSlot(key) : 0;
  }

  /** Makes pipelined calls, each for a bounded number of items whose keys share a slot. */
  public <T, R> Flux<R> bySlot(
      List<T> items, Function<T, byte[]> key, Function<List<T>, Publisher<R>> call) {
    return inGroups(items, item -> slot(key.apply(item)), call);
  }

  /** Like {@link #bySlot}, for items whose keys share a primary, as far as the client knows. */
  public <T, R> Flux<R> byPrimary(
      List<T> items, Function<T, byte[]> key, Function<List<T>, Publisher<R>> call) {
    Partitions nodes = ((StatefulRedisClusterConnection<?, ?>) connection).getPartitions();
    return inGroups(items, item -> nodes.getPartitionBySlot(slot(key.apply(item))), call);
  }

  private static <T, R> Flux<R> inGroups(
      List<T> items, Function<T, @Nullable Object> groupOf, Function<List<T>, Publisher<R>> call) {
    List<List<T>> groups = new ArrayList<>();
    Map<@Nullable Object, List<T>> filling = new HashMap<>();
    for (T item : items) {
      Object name = groupOf.apply(item);
      List<T> group = filling.get(name);
      if (group == null || group.size() == ITEMS_PER_CALL) {
        group = new ArrayList<>();
        filling.put(name, group);
        groups.add(group);
      }
      group.add(item);
    }
    return Flux.fromIterable(groups).flatMap(call, CALLS_IN_FLIGHT);
  }

  /** Each node that takes writes, on the connection that {@link #commands()} uses for it. */
  public Flux<RedisClusterReactiveCommands<byte[], byte[]>> primaries() {
    return primaryConnections().map(StatefulRedisConnection::reactive);
  }

  private Flux<StatefulRedisConnection<byte[], byte[]>> primaryConnections() {
    if (!(connection instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster)) {
      return Flux.just((StatefulRedisConnection<byte[], byte[]>) connection);
    }
    return Flux.fromStream(this::clusterPrimaries)
        .map(RedisClusterNode::getUri)
        .concatMap(
            uri -> Mono.fromFuture(cluster.getConnectionAsync(uri.getHost(), uri.getPort()), true));
  }

  private Stream<RedisClusterNode> clusterPrimaries() {
    return connection instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster
        ? cluster.getPartitions().stream()
            .filter(node -> node.getRole().isUpstream() && !node.hasNoSlots())
        : Stream.empty();
  }

  /** Slot 0, and the last slot of each other primary, which a resharding moves last. */
  public List<Integer> slotOfEachPrimary() {
    return Stream.concat(
            Stream.of(0),
            clusterPrimaries()
                .filter(node -> !node.hasSlot(0))
                .map(node -> Collections.max(node.getSlots())))
        .toList();
  }

  /** Whether each primary has one of the slots. */
  public boolean reachesEveryPrimary(List<Integer> slots) {
    return clusterPrimaries().allMatch(node -> slots.stream().anyMatch(node::hasSlot));
  }

  /** See {@link Generation}. */
  public Mono<String> generation() {
    return generation.of(primaryConnections());
  }

  /**
   * The keys that match, on every primary, in pages that may be empty. It ends in an outage if
   * slots have moved meanwhile, since their keys may have passed it by.
   */
  public Flux<List<byte[]>> scan(ScanArgs which) {
    return isCluster()
        ? SlotOwners.whileUnchanged(
            primaries(),
            clusterPrimaries().mapToInt(node -> node.getSlots().size()).sum(),
            scanEachPrimary(which))
        : scanEachPrimary(which);
  }

  private Flux<List<byte[]>> scanEachPrimary(ScanArgs which) {
    ScanArgs paged = which.limit(KEYS_PER_SCAN);
    return primaries()
        .concatMap(
            node ->
                node.scan(paged)
                    .expand(page -> page.isFinished() ? Mono.empty() : node.scan(page, paged)))
        .map(page -> page.getKeys());
  }

  /** Fails unless so many replicas of each primary have all that this session has written. */
  public Mono<Void> awaitReplicas(int wanted) {
    if (wanted == 0) {
      return Mono.empty();
    }
    return primaries()
        .flatMap(node -> node.waitForReplication(wanted, REPLICA_WAIT_MILLIS))
        .filter(count -> count < wanted)
        .next()
        .flatMap(
            count ->
                Mono.error(
                    new UnavailableException(
                        "%d of %d Redis replicas confirmed the write".formatted(count, wanted))));
  }

  boolean isOpen() {
    return connection.isOpen();
  }

  Mono<Void> close() {
    return Mono.fromFuture(connection::closeAsync, true);
  }
}
