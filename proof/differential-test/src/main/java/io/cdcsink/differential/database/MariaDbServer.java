package io.cdcsink.differential.database;

import io.cdcsink.testkit.server.Server;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** The system's MariaDB, on loopback and with a binary log. It does not sync to disk. */
public final class MariaDbServer implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  private final int port = Server.freePort();
  private final AtomicInteger serverIds = new AtomicInteger(1);
  private final Path folder;
  private final Process process;

  public MariaDbServer() {
    try {
      folder = Files.createTempDirectory("cdcsink-mariadb");
      launch("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db")
          .onExit()
          .join();
      process =
          launch(
              "mariadbd",
              "--bind-address=" + HOST,
              "--port=" + port,
              "--socket=" + folder.resolve("socket"),
              "--server-id=1",
              "--log-bin=binlog",
              "--binlog-format=ROW",
              "--character-set-server=utf8mb4",
              "--default-time-zone=+00:00",
              "--innodb-flush-log-at-trx-commit=0",
              "--debug-no-sync");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    Mono.fromRunnable(() -> new Session(jdbcUrl()).close())
        .retryWhen(
            Retry.fixedDelay(600, Duration.ofMillis(100)).filter(refused -> process.isAlive()))
        .onErrorMap(
            e -> new IllegalStateException("MariaDB did not start. Its log ends:\n" + log(), e))
        .block();
  }

  private Process launch(String program, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                find(program),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=16M"));
    command.addAll(List.of(options));
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private static String find(String program) {
    return Stream.of(
            (System.getenv("PATH") + File.pathSeparator + "/usr/sbin")
                .split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    program + " is not on the PATH. Install MariaDB's server"))
        .toString();
  }

  private String log() {
    try {
      return Files.readString(folder.resolve("log"));
    } catch (IOException e) {
      return e.toString();
    }
  }

  int port() {
    return port;
  }

  String jdbcUrl() {
    return "jdbc:mariadb://%s:%d/?user=root".formatted(HOST, port);
  }

  /** The server drops a reader of its log when another comes with the same id. */
  int newReplicaId() {
    return serverIds.incrementAndGet();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    FileUtils.deleteQuietly(folder.toFile());
  }
}
