package io.cdcsink.redis.internal.client;

import static java.util.stream.Collectors.joining;

import io.cdcsink.internal.shared.Urls;
import io.lettuce.core.RedisURI;
import io.lettuce.core.StaticCredentialsProvider;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An endpoint given as a URL, for which we make the client. */
final class UrlEndpoint implements Endpoint {
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

  // Strict, or part of a password with a bare "/" or "#" would be shown as the host.
  private static final Pattern SHAPE =
      Pattern.compile("rediss?(-sentinel)?://([^/?#@]*@)?[^/?#@]+(/\\d*)?([?#][^@]*)?");
  private static final Pattern SENTINEL_PASSWORD = Pattern.compile("[?&]sentinelPassword=([^&#]*)");

  private final String url;
  private final Consumer<RedisURI> login;
  private final @Nullable Path caCertificate;

  private UrlEndpoint(String url, Consumer<RedisURI> login, @Nullable Path caCertificate) {
    this.url = url;
    this.login = login;
    this.caCertificate = caCertificate;
  }

  static UrlEndpoint parse(String url) {
    var endpoint = new UrlEndpoint(url, uri -> {}, null);
    if (!SHAPE.matcher(url).matches() || !endpoint.isValid()) {
      throw new IllegalArgumentException(
          "A Redis URL is redis://[[user]:password@]host[:port][/database], the same with rediss://"
              + " for TLS, or redis-sentinel://host:port,host:port#primary-name. Percent-encode"
              + " special characters in a password");
    }
    return endpoint;
  }

  private boolean isValid() {
    try {
      RedisURI uri = uri();
      // Lettuce takes "host:bad-port" for a host.
      return uri.getHost() == null || !uri.getHost().matches("[^\\[].*:.*|:.*");
    } catch (RuntimeException quotesTheUrl) {
      return false;
    }
  }

  /** A new one each time, since it is mutable. */
  private RedisURI uri() {
    RedisURI uri = RedisURI.create(URI.create(url));
    login.accept(uri);
    uri.setTimeout(HANDSHAKE_TIMEOUT);
    Matcher password = SENTINEL_PASSWORD.matcher(url);
    for (RedisURI sentinel : uri.getSentinels()) {
      sentinel.setTimeout(HANDSHAKE_TIMEOUT);
      if (password.find(0)) {
        logIn(sentinel, null, Urls.percentDecode(password.group(1), "Redis"));
      }
    }
    return uri;
  }

  // Lettuce 6, which Spring Boot 3.5 has, lacks RedisURI.setAuthentication.
  private static void logIn(RedisURI uri, @Nullable String user, String password) {
    uri.setCredentialsProvider(new StaticCredentialsProvider(user, password.toCharArray()));
  }

  @Override
  public Connector connector() {
    return new OwnClient(uri(), caCertificate);
  }

  @Override
  public Endpoint withCredentials(String user, String password) {
    if (user.isEmpty() || password.isEmpty()) {
      throw new IllegalArgumentException(
          "Redis credentials need a user and a password. With no ACL user, the user is \"default\"");
    }
    return new UrlEndpoint(url, uri -> logIn(uri, user, password), caCertificate);
  }

  @Override
  public Endpoint withCaCertificate(Path pem) {
    if (!uri().isSsl()) {
      throw new IllegalArgumentException("A CA certificate needs a URL that starts with rediss");
    }
    return new UrlEndpoint(url, login, pem);
  }

  @Override
  public String toString() {
    RedisURI uri = uri();
    return uri.getSentinels().isEmpty()
        ? addresses(List.of(uri))
        : "the Sentinels " + addresses(uri.getSentinels());
  }

  private static String addresses(List<RedisURI> uris) {
    return uris.stream().map(uri -> uri.getHost() + ":" + uri.getPort()).collect(joining(","));
  }
}
