package io.cdcsink.search.internal.http;

import io.cdcsink.internal.shared.Urls;
import io.cdcsink.search.internal.server.Product;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.http.HttpHost;
import org.jspecify.annotations.Nullable;

/** Where a cluster is and how to log in. */
public record Endpoint(
    List<HttpHost> nodes,
    String pathPrefix,
    Authentication authentication,
    @Nullable Path caCertificate) {

  /** Reads one URL, or several with commas. No message quotes a URL, which may hold a password. */
  public static Endpoint parse(Product product, String urls) {
    List<HttpHost> nodes = new ArrayList<>();
    String pathPrefix = "";
    Authentication authentication = Authentication.NONE;
    for (String url : urls.strip().split("\\s*,\\s*(?=https?://)", -1)) {
      // Passwords are often pasted unescaped, so the login is cut out before URI sees it.
      int start = url.indexOf("://") + "://".length();
      int at = url.lastIndexOf('@');
      try {
        URI uri = new URI(at < start ? url : url.substring(0, start) + url.substring(at + 1));
        nodes.add(nodeOf(uri));
        pathPrefix = uri.getRawPath().replaceAll("/+$", "");
      } catch (URISyntaxException | IllegalArgumentException quotesTheUrl) {
        throw new IllegalArgumentException(
            "An %s URL must look like http://localhost:9200".formatted(product));
      }
      if (at >= start) {
        authentication =
            Authentication.basic(Urls.percentDecode(url.substring(start, at), product.toString()));
      }
    }
    return new Endpoint(nodes, pathPrefix, authentication, null);
  }

  private static HttpHost nodeOf(URI uri) {
    if (!String.valueOf(uri.getScheme()).matches("(?i)https?")
        || uri.getRawAuthority() == null
        || uri.getRawAuthority().contains(",")
        || uri.getRawQuery() != null
        || uri.getRawFragment() != null) {
      throw new IllegalArgumentException();
    }
    // URI finds no host in a name with an underscore, which containers often have.
    return uri.getHost() == null
        ? HttpHost.create(uri.getScheme() + "://" + uri.getRawAuthority())
        : new HttpHost(uri.getHost(), uri.getPort(), uri.getScheme());
  }

  public Endpoint with(Authentication other) {
    return new Endpoint(nodes, pathPrefix, other, caCertificate);
  }

  public Endpoint withCaCertificate(Path pem) {
    return new Endpoint(nodes, pathPrefix, authentication, pem);
  }

  /** Blocks, to read certificates. */
  public Transport connect() {
    return new HttpTransport(this);
  }

  /** The nodes alone, with no credentials. */
  @Override
  public String toString() {
    return String.join(",", nodes.stream().map(HttpHost::toURI).toList());
  }
}
