package io.cdcsink.benchmark.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Pipelined SET and DEL. */
final class PlainRedis implements PlainLoop.Writer {
  private final Jedis jedis;

  PlainRedis(URI url) {
    jedis = new Jedis(url, 60_000);
  }

  @Override
  public void write(List<PlainLoop.Write> writes) throws IOException {
    Pipeline pipeline = jedis.pipelined();
    for (PlainLoop.Write write : writes) {
      byte[] key = (write.table() + ":" + write.id()).getBytes(UTF_8);
      if (write.row().isNull()) {
        pipeline.del(key);
      } else {
        pipeline.set(key, PlainLoop.json(write.row()));
      }
    }
    pipeline.sync();
  }

  @Override
  public void close() {
    jedis.close();
  }
}
