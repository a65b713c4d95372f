package io.cdcsink.benchmark.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Pipelined SET and DEL. */
public final class PlainRedis implements PlainWriter {
  private final Jedis jedis;

  public PlainRedis(URI url) {
    jedis = new Jedis(url, 60_000);
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    Pipeline pipeline = jedis.pipelined();
    for (Write write : writes) {
      byte[] key = (write.table() + ":" + write.id()).getBytes(UTF_8);
      if (write.row().isNull()) {
        pipeline.del(key);
      } else {
        pipeline.set(key, write.json());
      }
    }
    pipeline.sync();
  }

  @Override
  public void close() {
    jedis.close();
  }
}
