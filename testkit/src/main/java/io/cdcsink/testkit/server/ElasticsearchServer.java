package io.cdcsink.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Row;
import io.cdcsink.internal.shared.Tls;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.examples.Expander;
import org.jspecify.annotations.Nullable;

/** A real Elasticsearch node, without its optional modules, and a plain HTTP client to check it. */
public final class ElasticsearchServer extends Server {
  /** The superuser of a secured node. */
  public static final String USER = "tester";

  /** The password of {@link #USER}. */
  public static final String PASSWORD = "test-password";

  static final String VERSION = "8.19.21";

  private static final String PASSWORD_HASH =
      "$2a$04$abcdefghijklmnopqrstuuobFaEJANklW4I6zZpcLRbXjrME4Qa2m";

  private final String url;
  private final @Nullable Certificate certificate;
  private final HttpClient http;

  /** The answer to a request. */
  public record Response(int status, String body) {}

  ElasticsearchServer(
      @Nullable ServerProcess process, String url, @Nullable Certificate certificate) {
    super(process);
    this.url = url;
    this.certificate = certificate;
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    http =
        (certificate == null ? client : client.sslContext(Tls.trusting(certificate.pem()))).build();
  }

  /** The build's node. Use index names of your own. */
  public static ElasticsearchServer shared() {
    String url =
        Containers.areWanted()
            ? Containers.elasticsearch()
            : Workspace.once("elasticsearch", () -> start(Map.of()).url);
    return new ElasticsearchServer(null, url, null);
  }

  /** A node of one's own, to kill or to configure. {@code settings} go over the defaults. */
  public static ElasticsearchServer start(Map<String, String> settings) {
    return Workspace.unchecked(() -> launch(settings, null));
  }

  /** Like {@link #start}, with TLS under {@link Certificate#loopback()} and with passwords. */
  public static ElasticsearchServer startSecured(Map<String, String> settings) {
    return Workspace.unchecked(() -> launch(settings, Certificate.loopback()));
  }

  private static ElasticsearchServer launch(
      Map<String, String> overrides, @Nullable Certificate certificate) throws IOException {
    Path folder = Workspace.newFolder("elasticsearch");
    Path home = unzip("elasticsearch", VERSION, folder);
    int port = Server.freePort();
    Map<String, String> settings = new TreeMap<>();
    settings.put("discovery.type", "single-node");
    settings.put("network.host", "127.0.0.1");
    settings.put("http.port", String.valueOf(port));
    settings.put("transport.port", String.valueOf(Server.freePort()));
    settings.put("cluster.routing.allocation.disk.threshold_enabled", "false");
    settings.put("xpack.security.enabled", String.valueOf(certificate != null));
    if (certificate != null) {
      settings.putAll(secure(home.resolve("config"), certificate));
      AnalysisStandIn.install(home);
    }
    settings.putAll(overrides);
    Files.write(
        home.resolve("config/elasticsearch.yml"),
        settings.entrySet().stream().map(s -> s.getKey() + ": " + s.getValue()).toList());
    Map<String, String> environment =
        Map.of(
            "ES_JAVA_HOME", System.getProperty("java.home"),
            "ES_TMPDIR", Files.createDirectory(folder.resolve("tmp")).toString(),
            "ES_JAVA_OPTS", "-XX:-AlwaysPreTouch " + Workspace.jvmOptions());
    String url = (certificate == null ? "http" : "https") + "://127.0.0.1:" + port;
    var probe = new ElasticsearchServer(null, url, certificate);
    var process =
        new ServerProcess(
            folder,
            ServerProcess.unprivileged(
                folder, "bash", home.resolve("bin/elasticsearch").toString()),
            environment,
            probe::isReady);
    process.start();
    return new ElasticsearchServer(process, url, certificate);
  }

  boolean isReady() {
    String health = "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true";
    return request("GET", health, "").status == 200;
  }

  /** OpenSearch's distribution is laid out like Elasticsearch's. */
  static Path unzip(String product, String version, Path folder) throws IOException {
    String zip =
        "org/%1$s/distribution/integ-test-zip/%1$s/%2$s/%1$s-%2$s.zip".formatted(product, version);
    new Expander().expand("zip", Workspace.artifact(zip), folder);
    Path home = folder.resolve(product + "-" + version);
    try (Stream<Path> scripts = Files.list(home.resolve("bin"))) {
      scripts.forEach(script -> script.toFile().setExecutable(true));
    }
    return home;
  }

  private static Map<String, String> secure(Path config, Certificate certificate)
      throws IOException {
    Files.copy(certificate.pem(), config.resolve("http.crt"));
    Files.copy(certificate.keyPem(), config.resolve("http.key"));
    // A user of the file realm needs no index, and so no wait for one. The hash is of PASSWORD.
    Files.writeString(config.resolve("users"), USER + ":" + PASSWORD_HASH + "\n");
    Files.writeString(config.resolve("users_roles"), "superuser:" + USER + "\n");
    return Map.of(
        "xpack.security.autoconfiguration.enabled", "false",
        "xpack.security.http.ssl.enabled", "true",
        "xpack.security.http.ssl.certificate", "http.crt",
        "xpack.security.http.ssl.key", "http.key");
  }

  /** The server's URL, with no credentials. */
  public String url() {
    return url;
  }

  /** Sends a request, as the superuser if the node is secured. An empty body is none. */
  public Response request(String method, String path, String json) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Duration.ofSeconds(60))
            .header("Content-Type", "application/json")
            .method(
                method,
                json.isEmpty()
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(json));
    if (certificate != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8)));
    }
    HttpResponse<String> response =
        Workspace.unchecked(() -> http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
    return new Response(response.statusCode(), response.body());
  }

  /** Like {@link #request}, for one that must succeed. Returns its answer. */
  public Row call(String method, String path, String json) {
    Response response = request(method, path, json);
    if (response.status >= 300) {
      throw new IllegalStateException(method + " " + path + " failed: " + response);
    }
    return Row.fromJson(response.body);
  }

  /** All the documents of an index, by id and without their guards; none if it is missing. */
  public Map<String, Row> rows(String index) {
    Map<String, Row> rows = new TreeMap<>();
    if (request("POST", "/" + index + "/_refresh", "").status == 404) {
      return rows;
    }
    Row page = call("POST", "/" + index + "/_search?scroll=1m&size=5000&sort=_doc", "");
    while (addHits(page, rows)) {
      page = call("POST", "/_search/scroll?scroll=1m&scroll_id=" + page.text("_scroll_id"), "");
    }
    request("DELETE", "/_search/scroll/" + page.text("_scroll_id"), "");
    return rows;
  }

  @SuppressWarnings("unchecked") // the shape of a search response
  private static boolean addHits(Row page, Map<String, Row> rows) {
    var hits =
        (List<Map<String, Object>>)
            requireNonNull(((Map<String, Object>) requireNonNull(page.get("hits"))).get("hits"));
    for (Map<String, Object> hit : hits) {
      rows.put(
          (String) hit.get("_id"),
          Row.of((Map<String, Object>) requireNonNull(hit.get("_source"))).without("_cdc"));
    }
    return !hits.isEmpty();
  }
}
