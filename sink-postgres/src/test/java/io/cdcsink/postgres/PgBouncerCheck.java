package io.cdcsink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.r2dbc.spi.Connection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Through a PgBouncer with no ignore_startup_parameters. Needs pgbouncer on the PATH. */
class PgBouncerCheck {
  private final PostgresDatabase database = PostgresServer.shared().newDatabase();
  @TempDir private Path folder;
  private Process pooler;

  @ParameterizedTest
  @ValueSource(strings = {"session", "transaction"})
  void floatsAreWrittenAndReadWhole(String mode) throws IOException {
    database.execute("CREATE TABLE readings (id int PRIMARY KEY, value float8)");
    String url = startPooler(mode);
    MemorySource source =
        MemorySource.of(TestChange.insert("readings", 1).with("value", 0.1 + 0.2));

    CdcPipeline.from(source).to(PostgresSink.builder(url).build()).start().completion().block();

    assertThat(readValue(url)).isEqualTo("0.30000000000000004");
  }

  @Test
  void aServerThatWouldRoundFloatsIsRefused() throws IOException {
    database.execute("ALTER DATABASE " + database.name() + " SET extra_float_digits = 0");
    String url = startPooler("session");

    assertThatThrownBy(() -> readValue(url)).hasMessageContaining("SET extra_float_digits = 3");
  }

  private static String readValue(String url) {
    return Flux.usingWhen(
            PostgresUrl.parse(url).connections().create(),
            connection ->
                Flux.from(connection.createStatement("SELECT value::text FROM readings").execute())
                    .flatMap(result -> result.map(row -> row.get(0, String.class))),
            Connection::close)
        .blockLast();
  }

  private String startPooler(String mode) throws IOException {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    String[] login = URI.create(database.url()).getUserInfo().split(":", 2);
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=%s port=%d user=%s password=%s
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = %s
            """
                .formatted(database.host(), database.port(), login[0], login[1], port, mode));
    var command = new ArrayList<>(List.of("pgbouncer", settings.toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(1, List.of("-u", "nobody")); // It does not start as root.
    }
    Path log = folder.resolve("pgbouncer.log");
    pooler =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(log).content().contains("process up"));
    return "postgresql://%s@127.0.0.1:%d/%s".formatted(login[0], port, database.name());
  }

  @AfterEach
  void stopPooler() {
    if (pooler != null) {
      pooler.destroyForcibly().onExit().join();
    }
  }
}
