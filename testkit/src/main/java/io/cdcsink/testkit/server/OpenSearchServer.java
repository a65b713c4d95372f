package io.cdcsink.testkit.server;

import io.cdcsink.change.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/** A real OpenSearch node, without its optional modules, and a plain HTTP client to check it. */
public final class OpenSearchServer extends Server {
  // The last line that runs on JDK 17.
  private static final String VERSION = "2.19.6";

  private final ElasticsearchServer client;

  private OpenSearchServer(String url) {
    super(null);
    client = new ElasticsearchServer(null, url, null);
  }

  /** The build's node. Use index names of your own. */
  public static OpenSearchServer shared() {
    return new OpenSearchServer(Workspace.once("opensearch", () -> start(Map.of()).url()));
  }

  /** A node of one's own, to kill or to configure. It answers Elasticsearch's requests. */
  public static ElasticsearchServer start(Map<String, String> settings) {
    return Workspace.unchecked(() -> launch(settings));
  }

  private static ElasticsearchServer launch(Map<String, String> settings) throws IOException {
    Path folder = Workspace.newFolder("opensearch");
    Path home = ElasticsearchServer.unzip("opensearch", VERSION, folder);
    int port = Server.freePort();
    Files.write(
        home.resolve("config/opensearch.yml"),
        List.of(
            "discovery.type: single-node",
            "network.host: 127.0.0.1",
            "http.port: " + port,
            "transport.port: " + Server.freePort(),
            "cluster.routing.allocation.disk.threshold_enabled: false"));
    Files.write(
        home.resolve("config/opensearch.yml"),
        settings.entrySet().stream().map(s -> s.getKey() + ": " + s.getValue()).toList(),
        StandardOpenOption.APPEND);
    Map<String, String> environment =
        Map.of(
            "OPENSEARCH_JAVA_HOME", System.getProperty("java.home"),
            "OPENSEARCH_TMPDIR", Files.createDirectory(folder.resolve("tmp")).toString(),
            "OPENSEARCH_JAVA_OPTS", "-XX:-AlwaysPreTouch " + Workspace.jvmOptions());
    var server = new OpenSearchServer("http://127.0.0.1:" + port);
    var process =
        new ServerProcess(
            folder,
            ServerProcess.unprivileged(folder, "bash", home.resolve("bin/opensearch").toString()),
            environment,
            server.client::isReady);
    process.start();
    return new ElasticsearchServer(process, server.url(), null);
  }

  /** Where the node listens. */
  public String url() {
    return client.url();
  }

  /** Sends a request that must succeed, and returns its answer. An empty body is none. */
  public Row call(String method, String path, String json) {
    return client.call(method, path, json);
  }

  /** All the documents of an index, by id and without their guards; none if it is missing. */
  public Map<String, Row> rows(String index) {
    return client.rows(index);
  }
}
