package io.cdcsink.differential.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.differential.schema.Table;
import java.net.URI;
import java.util.List;
import redis.clients.jedis.Jedis;

/** The keys that begin with a prefix, read through Jedis. */
public final class RedisCopy implements Copy {
  private static final int TIMEOUT_MILLIS = 60_000;

  private final Jedis redis;
  private final String prefix;

  public RedisCopy(String url, String prefix) {
    redis = new Jedis(URI.create(url), TIMEOUT_MILLIS);
    this.prefix = prefix;
  }

  @Override
  public void check(Table table, List<JsonNode> source, Findings findings) {
    findings.compare(
        "redis",
        table,
        source.stream().map(row -> Rows.inDocument(table, row)).toList(),
        redis.keys(prefix + table.name() + ":*").stream()
            .map(key -> Rows.ofDocument(table, Json.parse(redis.get(key))))
            .toList());
  }

  @Override
  public void close() {
    try (redis) {
      // The guards' keys have the prefix in their middle.
      redis.keys("*" + prefix + "*").forEach(redis::del);
    }
  }
}
