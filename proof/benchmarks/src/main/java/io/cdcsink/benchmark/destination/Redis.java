package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Workload;
import io.cdcsink.redis.RedisSink;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.server.RedisServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** Redis with an append-only file that is synced each second. */
final class Redis implements Destination {
  private static final ObjectMapper JSON = new ObjectMapper();

  // A rewrite of the file would fall into one side's run by chance.
  private final RedisServer server =
      RedisServer.start(Map.of("appendonly", "yes", "auto-aof-rewrite-percentage", "0"));
  private final Jedis jedis = new Jedis("127.0.0.1", server.port(), 60_000);

  static Sink sink(String url) {
    return RedisSink.builder(url).build();
  }

  @Override
  public Map<String, ?> sinkSettings() {
    return Map.of("redis", Map.of("url", url()));
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  public void reset(Workload workload) {
    jedis.flushAll();
  }

  @Override
  public Map<Integer, JsonNode> read(String table, List<Integer> keys) throws IOException {
    return rows(
        keys, jedis.mget(keys.stream().map(key -> table + ":" + key).toArray(String[]::new)));
  }

  /** Parses the values that were read for the keys. A missing key's value is null. */
  static Map<Integer, JsonNode> rows(List<Integer> keys, List<String> values) throws IOException {
    Map<Integer, JsonNode> rows = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      if (values.get(i) != null) {
        rows.put(keys.get(i), JSON.readTree(values.get(i)));
      }
    }
    return rows;
  }

  @Override
  public long bytes() {
    return usedMemory(jedis.info("memory"));
  }

  static long usedMemory(String info) {
    return Long.parseLong(info.replaceFirst("(?s).*?used_memory:(\\d+).*", "$1"));
  }

  @Override
  public void close() {
    jedis.close();
    server.close();
  }
}
