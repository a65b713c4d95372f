package io.cdcsink.benchmark.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** SET and DEL through Lettuce's cluster client, flushed to each node once a poll. */
public final class PlainRedisCluster implements PlainWriter {
  private final RedisClusterClient client;
  private final StatefulRedisClusterConnection<byte[], byte[]> connection;

  public PlainRedisCluster(URI url) {
    client = RedisClusterClient.create(url.toString());
    connection = client.connect(ByteArrayCodec.INSTANCE);
    // A flush would miss the commands for a node that is still being connected to.
    for (RedisClusterNode node : connection.getPartitions()) {
      connection.getConnection(node.getUri().getHost(), node.getUri().getPort());
    }
    connection.setAutoFlushCommands(false);
  }

  @Override
  public void write(List<Write> writes) throws IOException {
    List<RedisFuture<?>> replies = new ArrayList<>();
    for (Write write : writes) {
      byte[] key = (write.table() + ":" + write.id()).getBytes(UTF_8);
      replies.add(
          write.row().isNull()
              ? connection.async().del(key)
              : connection.async().set(key, write.json()));
    }
    connection.flushCommands();
    if (!LettuceFutures.awaitAll(Duration.ofMinutes(1), replies.toArray(RedisFuture<?>[]::new))) {
      throw new IOException("The cluster has not answered in a minute");
    }
  }

  @Override
  public void close() {
    connection.close();
    client.shutdown();
  }
}
