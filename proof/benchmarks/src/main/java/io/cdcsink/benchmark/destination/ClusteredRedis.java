package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.testkit.server.RedisCluster;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A Redis Cluster of three primaries, each as durable as {@link Redis}. */
final class ClusteredRedis implements Destination {
  private static final int SLOTS = 16_384;

  private final RedisCluster cluster = RedisCluster.start(Duration.ofMinutes(1));
  private final List<Jedis> readers =
      cluster.nodes().stream().map(node -> new Jedis("127.0.0.1", node.port(), 60_000)).toList();

  ClusteredRedis() {
    for (RedisServer node : cluster.nodes()) {
      node.command("CONFIG", "SET", "auto-aof-rewrite-percentage", "0");
      node.command("CONFIG", "SET", "appendonly", "yes");
    }
  }

  @Override
  public String url() {
    return cluster.url();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of("redis", Map.of("url", url()));
  }

  @Override
  public boolean hasOneAddress() {
    return false;
  }

  @Override
  public void reset(Workload workload) {
    cluster.nodes().forEach(node -> node.command("FLUSHALL"));
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys) throws IOException {
    List<Pipeline> pipelines = readers.stream().map(Jedis::pipelined).toList();
    List<Response<String>> replies = new ArrayList<>();
    for (int key : keys) {
      String name = table + ":" + key;
      replies.add(pipelines.get(nodeOf(name)).get(name));
    }
    pipelines.forEach(Pipeline::sync);
    return Redis.rows(keys, replies.stream().map(Response::get).toList());
  }

  /** The test kit gives each node an equal range of slots, in order. */
  private int nodeOf(String key) {
    return ((JedisClusterCRC16.getSlot(key) + 1) * readers.size() - 1) / SLOTS;
  }

  @Override
  public long bytes() {
    return cluster.nodes().stream()
        .mapToLong(node -> Redis.usedMemory(String.valueOf(node.command("INFO", "memory"))))
        .sum();
  }

  @Override
  public void close() {
    readers.forEach(Jedis::close);
    cluster.close();
  }
}
