package io.cdcsink.testkit.server;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Row;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real Redis Cluster of three primaries. Always child processes, even beside containers. */
public final class RedisCluster implements AutoCloseable {
  private static final int PRIMARIES = 3;
  private static final int SLOTS = 16_384;
  private static final int BUS_PORT_OFFSET = 10_000;

  private final List<RedisServer> nodes;

  private RedisCluster(List<RedisServer> nodes) {
    this.nodes = new ArrayList<>(nodes);
  }

  /** The build's cluster. Use keys of your own. */
  public static RedisCluster shared() {
    String addresses =
        Workspace.once(
            "redis-cluster",
            () ->
                start(Duration.ofMinutes(1)).nodes.stream()
                    .map(RedisServer::address)
                    .collect(joining(",")));
    return new RedisCluster(Stream.of(addresses.split(",", -1)).map(RedisServer::at).toList());
  }

  /** A cluster of one's own, which gives up on a node that is silent for {@code nodeTimeout}. */
  public static RedisCluster start(Duration nodeTimeout) {
    var cluster = new RedisCluster(List.of());
    for (int i = 0; i < PRIMARIES; i++) {
      IntStream slots = IntStream.range(SLOTS * i / PRIMARIES, SLOTS * (i + 1) / PRIMARIES);
      RedisServer node = startNode(String.valueOf(nodeTimeout.toMillis()));
      node.command("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(i + 1));
      node.command(
          Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots.mapToObj(String::valueOf))
              .toArray(String[]::new));
      cluster.join(node);
    }
    cluster.awaitAll("cluster_state:ok", "CLUSTER", "INFO");
    return cluster;
  }

  /** Starts a replica of a node of a cluster of one's own, and waits until it can take over. */
  public RedisServer addReplicaOf(RedisServer primary) {
    var timeout = (List<?>) primary.command("CONFIG", "GET", "cluster-node-timeout");
    String id = String.valueOf(primary.command("CLUSTER", "MYID"));
    RedisServer replica = startNode(String.valueOf(requireNonNull(timeout).get(1)));
    join(replica);
    awaitAll(id, "CLUSTER", "NODES");
    replica.command("CLUSTER", "REPLICATE", id);
    awaitAll("slave " + id, "CLUSTER", "NODES");
    await(() -> says(replica, "master_link_status:up", "INFO", "replication"));
    return replica;
  }

  private static RedisServer startNode(String timeoutMillis) {
    int port =
        IntStream.generate(Server::freePort)
            .filter(candidate -> isFree(candidate + BUS_PORT_OFFSET))
            .findFirst()
            .orElseThrow();
    return RedisServer.start(
        port, Map.of("cluster-enabled", "yes", "cluster-node-timeout", timeoutMillis));
  }

  private static boolean isFree(int port) {
    try {
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      return true;
    } catch (IOException | IllegalArgumentException takenOrTooHigh) {
      return false;
    }
  }

  private void join(RedisServer node) {
    nodes.forEach(old -> node.command("CLUSTER", "MEET", "127.0.0.1", String.valueOf(old.port())));
    nodes.add(node);
  }

  private void awaitAll(String text, String... command) {
    await(() -> nodes.stream().allMatch(node -> says(node, text, command)));
  }

  private static boolean says(RedisServer node, String text, String... command) {
    return String.valueOf(node.command(command)).contains(text);
  }

  private static void await(BooleanSupplier condition) {
    Instant deadline = Instant.now().plusSeconds(60);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("The cluster did not form");
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  /** The first node's. */
  public String url() {
    return nodes.get(0).url();
  }

  /** The primaries in the order of their slots, then any replicas. */
  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  /** {@link RedisServer#rows} of the three nodes that began as primaries. */
  public Map<String, Row> rows(String table) {
    Map<String, Row> rows = new TreeMap<>();
    nodes.subList(0, PRIMARIES).forEach(node -> rows.putAll(node.rows(table)));
    return rows;
  }

  /** Kills a cluster of one's own. Does nothing to a shared one. */
  @Override
  public void close() {
    nodes.forEach(Server::close);
  }
}
