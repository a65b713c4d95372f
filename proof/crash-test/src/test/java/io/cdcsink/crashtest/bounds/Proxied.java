package io.cdcsink.crashtest.bounds;

import io.cdcsink.crashtest.harness.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** The three destinations, each behind a proxy. */
final class Proxied implements AutoCloseable {
  private final List<Proxy> proxies = new ArrayList<>();
  private final Endpoints endpoints;

  Proxied(Endpoints direct) {
    endpoints =
        new Endpoints(
            direct.name(),
            direct.kafka(),
            via(direct.elasticsearch()),
            via(direct.postgres()),
            via(direct.redis()));
  }

  private String via(String url) {
    URI direct = URI.create(url);
    var proxy = new Proxy(direct.getPort());
    proxies.add(proxy);
    return url.replace(direct.getHost() + ":" + direct.getPort(), proxy.address());
  }

  Endpoints endpoints() {
    return endpoints;
  }

  /** To Elasticsearch, PostgreSQL and Redis. */
  List<Proxy> proxies() {
    return proxies;
  }

  @Override
  public void close() {
    proxies.forEach(Proxy::close);
  }
}
