package io.cdcsink.avro;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;

/** A real registry, in memory, which the build unpacks into target/. */
final class ApicurioServer implements AutoCloseable {
  private static final Path FOLDER = Path.of("target", "registry");

  private final int port;
  private final Process process;

  ApicurioServer() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + port,
                "-jar",
                "apicurio-registry-app-2.3.1.Final-runner.jar")
            .directory(FOLDER.toFile())
            .redirectErrorStream(true)
            .redirectOutput(FOLDER.resolve("server.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    HttpClient http = HttpClient.newHttpClient();
    HttpRequest subjects = HttpRequest.newBuilder(URI.create(url() + "/subjects")).build();
    await("the registry, whose log is in " + FOLDER)
        .atMost(Duration.ofMinutes(3))
        .failFast(() -> !process.isAlive())
        .ignoreExceptions()
        .until(
            () -> http.send(subjects, HttpResponse.BodyHandlers.discarding()).statusCode() == 200);
  }

  String root() {
    return "http://127.0.0.1:" + port;
  }

  /** Where it offers Confluent's API. */
  String url() {
    return root() + "/apis/ccompat/v6";
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
