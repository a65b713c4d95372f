package io.cdcsink.redis.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Tls;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ArrayOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.ProtocolVersion;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The client for a URL. It asks the server whether it is a Cluster. */
final class OwnClient implements Endpoint.Connector {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(8);
  private static final Duration TOPOLOGY_REFRESH = Duration.ofSeconds(30);

  private final RedisURI uri;
  private final @Nullable Path caCertificate;
  private volatile @Nullable AbstractRedisClient client;

  OwnClient(RedisURI uri, @Nullable Path caCertificate) {
    this.uri = uri;
    this.caCertificate = caCertificate;
  }

  @Override
  public synchronized Session connect() {
    if (client instanceof RedisClusterClient cluster) {
      return Session.connect(cluster);
    }
    RedisClient single = client instanceof RedisClient known ? known : newClient();
    client = single;
    var connection = single.connect(ByteArrayCodec.INSTANCE);
    String mode;
    try {
      mode = hasClusterApi(connection) ? "cluster" : mode(connection);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
    if (mode.equals("cluster")) {
      single.shutdown(0, 2, SECONDS);
      client = newClusterClient();
      return connect();
    }
    if (mode.equals("sentinel")) {
      connection.close();
      throw new SetupException(
          "The Redis URL names a Sentinel. Write it as redis-sentinel://host:port#primary-name.");
    }
    return Session.of(connection);
  }

  /** A proxy can offer the Cluster's API without saying so in HELLO. */
  private static boolean hasClusterApi(StatefulRedisConnection<byte[], byte[]> connection) {
    try {
      return connection.sync().info("cluster").contains("cluster_enabled:1");
    } catch (RedisCommandExecutionException denied) {
      return false;
    }
  }

  /** Unlike INFO, HELLO needs no permission. */
  private static String mode(StatefulRedisConnection<byte[], byte[]> connection) {
    var codec = ByteArrayCodec.INSTANCE;
    try {
      List<Object> hello =
          connection
              .sync()
              .dispatch(
                  CommandType.HELLO, new ArrayOutput<>(codec), new CommandArgs<>(codec).add(2));
      List<String> words =
          hello.stream().map(word -> word instanceof byte[] b ? new String(b, UTF_8) : "").toList();
      return words.get(words.indexOf("mode") + 1);
    } catch (RedisCommandExecutionException proxyWithoutHello) {
      return "standalone";
    }
  }

  private RedisClient newClient() {
    ClientOptions options = options();
    RedisClient single = RedisClient.create(uri);
    single.setOptions(options);
    return single;
  }

  private RedisClusterClient newClusterClient() {
    var refresh = ClusterTopologyRefreshOptions.builder().enablePeriodicRefresh(TOPOLOGY_REFRESH);
    var options =
        ClusterClientOptions.builder(options())
            .topologyRefreshOptions(refresh.build())
            // A redirect can name a node that joined since the last refresh.
            .validateClusterNodeMembership(false)
            .build();
    RedisClusterClient cluster = RedisClusterClient.create(uri);
    cluster.setOptions(options);
    return cluster;
  }

  private ClientOptions options() {
    SslOptions.Builder tls = SslOptions.builder();
    if (caCertificate != null) {
      Tls.trusting(caCertificate); // names a bad file, which Lettuce would report as an outage
      tls.trustManager(caCertificate.toFile());
    }
    // Connection reconnects and times out by itself. Lettuce would queue commands and repeat them.
    return ClientOptions.builder()
        .autoReconnect(false)
        .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
        .protocolVersion(ProtocolVersion.RESP2)
        .socketOptions(SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
        .sslOptions(tls.build())
        .build();
  }

  @Override
  public Mono<Void> shutdown() {
    return Mono.defer(() -> Mono.justOrEmpty(client))
        .flatMap(made -> Mono.fromFuture(made.shutdownAsync(0, 2, SECONDS), true))
        .subscribeOn(Schedulers.boundedElastic());
  }
}
