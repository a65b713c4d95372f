package io.cdcsink.benchmark.side;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcsink.benchmark.worker.Job;
import io.cdcsink.benchmark.worker.Signals;
import java.io.IOException;
import java.io.Reader;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** A Kafka Connect sink in a standalone worker. Each run is a new connector. */
final class ConnectSide implements Side {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

  private final String name;
  private final Jvm jvm;
  private final URI rest;
  private final Properties settings = new Properties();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  ConnectSide(String name, Jvm jvm, URI rest, Path properties) throws IOException {
    this.name = name;
    this.jvm = jvm;
    this.rest = rest;
    try (Reader file = Files.newBufferedReader(properties)) {
      settings.load(file);
    }
  }

  static Properties workerSettings(String kafka, URI rest, Path plugins, Path offsets) {
    var worker = new Properties();
    worker.put("bootstrap.servers", kafka);
    worker.put("listeners", rest.toString());
    worker.put("plugin.path", plugins.toString());
    worker.put("offset.storage.file.filename", offsets.toString());
    worker.put("key.converter", "org.apache.kafka.connect.json.JsonConverter");
    worker.put("value.converter", "org.apache.kafka.connect.json.JsonConverter");
    worker.put("consumer.interceptor.classes", Signals.class.getName());
    // A run ends with its last commit, and Connect's default is one a minute.
    worker.put("offset.flush.interval.ms", "250");
    worker.put("consumer.heartbeat.interval.ms", "250");
    return worker;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Jvm jvm() {
    return jvm;
  }

  @Override
  public void begin(Job job) throws IOException, InterruptedException {
    Map<String, String> connector = new HashMap<>();
    for (String part : List.of("key", "value")) {
      connector.put(part + ".converter", "org.apache.kafka.connect.json.JsonConverter");
      connector.put(part + ".converter.schemas.enable", String.valueOf(job.workload().schemas()));
    }
    URI url = URI.create(job.url());
    for (String setting : settings.stringPropertyNames()) {
      connector.put(
          setting,
          settings
              .getProperty(setting)
              .strip()
              .replace("{{host}}", String.valueOf(url.getHost()))
              .replace("{{port}}", String.valueOf(url.getPort())));
    }
    connector.remove("topics.regex");
    connector.put("name", job.group());
    connector.put("topics", String.join(",", job.workload().topics()));
    connector.put("consumer.override.group.id", job.group());
    require(
        send(
            "PUT",
            "/connectors/" + job.group() + "/config",
            new ObjectMapper().writeValueAsString(connector)));
  }

  @Override
  public void end(Job job) throws IOException, InterruptedException {
    require(send("DELETE", "/connectors/" + job.group(), ""));
  }

  void awaitWorker() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_TIMEOUT);
    while (!isUp()) {
      if (!jvm.process().isAlive() || Instant.now().isAfter(deadline)) {
        throw jvm.failure("did not start");
      }
      Thread.sleep(100);
    }
  }

  private boolean isUp() throws IOException, InterruptedException {
    try {
      return send("GET", "/health", "").statusCode() == 200;
    } catch (ConnectException stillStarting) {
      return false;
    }
  }

  private HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(rest.resolve(path))
            .timeout(START_TIMEOUT)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    return http.send(request, HttpResponse.BodyHandlers.ofString());
  }

  private void require(HttpResponse<String> response) {
    if (response.statusCode() >= 300) {
      throw jvm.failure("was refused by Kafka Connect: " + response.body());
    }
  }
}
