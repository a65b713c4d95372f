package io.cdcsink.redis.internal.client;

import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.ByteArrayCodec;
import java.nio.file.Path;
import reactor.core.publisher.Mono;

/** Where Redis is, and how to get in. Immutable. Its {@code toString} holds no secret. */
public interface Endpoint {

  /** Makes connections for one run. */
  interface Connector {
    /** Blocks. */
    Session connect();

    default Mono<Void> shutdown() {
      return Mono.empty();
    }
  }

  /** Does no I/O. */
  Connector connector();

  default Endpoint withCredentials(String user, String password) {
    throw new IllegalArgumentException("With a client of your own, set credentials on the client");
  }

  default Endpoint withCaCertificate(Path pem) {
    throw new IllegalArgumentException("With a client of your own, set up TLS on the client");
  }

  static Endpoint of(String url) {
    return UrlEndpoint.parse(url);
  }

  static Endpoint of(RedisClient client) {
    return new Borrowed(() -> Session.of(client.connect(ByteArrayCodec.INSTANCE)));
  }

  static Endpoint of(RedisClusterClient client) {
    return new Borrowed(() -> Session.connect(client));
  }

  /** A user's client: we close our connections, and never the client. */
  record Borrowed(@Override Connector connector) implements Endpoint {
    @Override
    public String toString() {
      return "your client's address";
    }
  }
}
