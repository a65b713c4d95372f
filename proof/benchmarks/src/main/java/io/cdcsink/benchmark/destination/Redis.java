package io.cdcsink.benchmark.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.workload.Workload;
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
    List<String> values =
        jedis.mget(keys.stream().map(key -> table + ":" + key).toArray(String[]::new));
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
    return Long.parseLong(jedis.info("memory").replaceFirst("(?s).*?used_memory:(\\d+).*", "$1"));
  }

  @Override
  public void close() {
    jedis.close();
    server.close();
  }
}
