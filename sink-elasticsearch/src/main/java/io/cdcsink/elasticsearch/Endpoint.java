package io.cdcsink.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import co.elastic.clients.elasticsearch.ElasticsearchAsyncClient;
import co.elastic.clients.json.jackson.JacksonJsonpMapper;
import co.elastic.clients.transport.rest_client.RestClientTransport;
import io.cdcsink.internal.shared.Tls;
import io.cdcsink.internal.shared.Urls;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.apache.http.HttpHost;
import org.apache.http.message.BasicHeader;
import org.elasticsearch.client.RestClient;
import org.elasticsearch.client.RestClientBuilder;
import org.jspecify.annotations.Nullable;

/** Where the cluster is and how to log in, for a sink that makes its own client. */
record Endpoint(
    List<HttpHost> hosts,
    String pathPrefix,
    @Nullable String authorization,
    @Nullable Path caCertificate) {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(https?)://(?:(.*)@)?([\\w.-]+|\\[[\\p{XDigit}:]+])(?::(\\d{1,5}))?(/[^?#\\s]*?)?/*");
  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int SOCKET_TIMEOUT_MS = 60_000;
  private static final int MAX_CONNECTIONS = 256;

  static Endpoint parse(String urls) {
    List<HttpHost> hosts = new ArrayList<>();
    String pathPrefix = "";
    String userInfo = null;
    for (String url : urls.strip().split("\\s*,\\s*(?=https?://)", -1)) {
      Matcher parts = URL.matcher(url);
      if (!parts.matches()) {
        // The URL is not quoted, since it may hold a password.
        throw new IllegalArgumentException(
            "An Elasticsearch URL must look like http://localhost:9200");
      }
      int port = parts.group(4) == null ? -1 : Integer.parseInt(parts.group(4));
      hosts.add(new HttpHost(parts.group(3), port, parts.group(1)));
      pathPrefix = requireNonNullElse(parts.group(5), "/");
      userInfo = parts.group(2) != null ? parts.group(2) : userInfo;
    }
    var endpoint = new Endpoint(hosts, pathPrefix, null, null);
    return userInfo == null
        ? endpoint
        : endpoint.authorizedBy("Basic", base64(Urls.percentDecode(userInfo, "Elasticsearch")));
  }

  Endpoint withBasicAuth(String username, String password) {
    return authorizedBy("Basic", base64(username + ":" + password));
  }

  Endpoint withApiKey(String encoded) {
    if (!encoded.strip().matches("[\\w+/=-]+")) {
      throw new IllegalArgumentException(
          "An API key must be the base64 text that Elasticsearch calls \"encoded\"");
    }
    return authorizedBy("ApiKey", encoded.strip());
  }

  Endpoint withCaCertificate(Path pem) {
    return new Endpoint(hosts, pathPrefix, authorization, pem);
  }

  private Endpoint authorizedBy(String scheme, String token) {
    return new Endpoint(hosts, pathPrefix, scheme + " " + token, caCertificate);
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  /** Blocks, to read certificates. */
  Connection connect() {
    SSLContext tls = caCertificate == null ? null : Tls.trusting(caCertificate);
    RestClientBuilder builder =
        RestClient.builder(hosts.toArray(HttpHost[]::new))
            .setRequestConfigCallback(
                request ->
                    request
                        .setConnectTimeout(CONNECT_TIMEOUT_MS)
                        .setSocketTimeout(SOCKET_TIMEOUT_MS))
            .setHttpClientConfigCallback(
                http ->
                    (tls == null ? http : http.setSSLContext(tls))
                        .setMaxConnPerRoute(MAX_CONNECTIONS)
                        .setMaxConnTotal(MAX_CONNECTIONS));
    if (!pathPrefix.equals("/")) {
      builder.setPathPrefix(pathPrefix);
    }
    if (authorization != null) {
      builder.setDefaultHeaders(
          new BasicHeader[] {new BasicHeader("Authorization", authorization)});
    }
    var transport = new RestClientTransport(builder.build(), new JacksonJsonpMapper());
    return new Connection(
        new ElasticsearchAsyncClient(transport), "Elasticsearch at " + this, transport);
  }

  /** The hosts alone, with no credentials. */
  @Override
  public String toString() {
    return hosts.stream().map(HttpHost::toURI).collect(Collectors.joining(","));
  }
}
