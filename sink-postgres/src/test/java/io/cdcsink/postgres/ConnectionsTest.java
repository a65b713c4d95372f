package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.insert;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.server.Certificate;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.ConnectionFactories;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Against a durable server of its own, which insists on TLS and passwords. */
class ConnectionsTest {
  private static final String PASSWORD = "s3cr@t:/?#%+ é";
  private static final String ENCODED = "s3cr%40t%3A%2F%3F%23%25+%20%C3%A9";

  private static PostgresServer server;

  private PostgresDatabase db;

  @BeforeAll
  static void startServer() {
    server =
        PostgresServer.startSecured(Map.of("synchronous_commit", "off", "wal_writer_delay", "10s"));
    server
        .database("postgres")
        .execute("SET synchronous_commit = on; CREATE USER app PASSWORD '" + PASSWORD + "'");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void createDatabase() {
    db = server.newDatabase();
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int); GRANT SELECT, INSERT, UPDATE, DELETE ON t TO app;"
            + "CREATE SCHEMA cdcsink AUTHORIZATION app");
  }

  @Test
  void connectsByEachSpellingOfAUrlAndByAFactory() {
    String place = server.address() + "/" + db.name();
    String verified = "?sslmode=verify-full&sslrootcert=" + Certificate.loopback().pem();
    String r2dbc =
        "r2dbc:postgresql://postgres:" + PostgresServer.PASSWORD + "@" + place + "?sslMode=require";
    var pool =
        new ConnectionPool(
            ConnectionPoolConfiguration.builder(ConnectionFactories.get(r2dbc))
                .initialSize(0)
                .maxSize(1)
                .build());
    List<PostgresSink.Builder> sinks =
        List.of(
            PostgresSink.builder("postgresql://app:" + ENCODED + "@" + place + verified),
            PostgresSink.builder("postgres://app:wrong@" + place).password(PASSWORD),
            PostgresSink.builder("jdbc:postgresql://" + place + "?user=app&password=" + ENCODED),
            PostgresSink.builder("postgres://nobody@" + place)
                .credentials("app", PASSWORD)
                .caCertificate(Certificate.loopback().pem()),
            PostgresSink.builder(r2dbc),
            PostgresSink.builder(ConnectionFactories.get(r2dbc)),
            PostgresSink.builder(pool));

    for (int i = 0; i < sinks.size(); i++) {
      DatabaseTest.write(sinks.get(i).build(), List.of(insert("t", i)));
    }

    assertThat(db.query("TABLE t")).hasSize(sinks.size());
    assertThat(pool.isDisposed()).isFalse();
    pool.dispose();
  }

  @Test
  void namesWhatIsWrongAtTheStartAndNeverThePassword() {
    assertRefused(url().replace(ENCODED, "s3cr-wrong"), "password authentication failed");
    assertRefused(url().replace(":" + ENCODED, ""), "asks for a password");
    assertRefused(url() + "?sslmode=disable", "no encryption");
    assertRefused(url() + "?sslmode=verify-full", "sslrootcert");
    assertRefused(
        url() + "?sslmode=verify-full&sslrootcert=missing.pem", "Cannot read missing.pem");
    assertRefused(url() + "x", "does not exist");
    db.execute("DROP SCHEMA cdcsink");
    assertRefused(url(), "permission denied for database");
    DatabaseTest.write(PostgresSink.builder(db.url()).build(), List.of());
    db.execute(
        "GRANT USAGE ON SCHEMA cdcsink TO app; GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA cdcsink TO app");
    assertRefused(url(), "DELETE on cdcsink.guards");
    db.execute("GRANT DELETE ON ALL TABLES IN SCHEMA cdcsink TO app; REVOKE INSERT ON t FROM app");
    assertRefused(url(), "permission denied for table t");
    db.execute("ALTER DATABASE " + db.name() + " SET default_transaction_read_only = on");
    assertRefused(url(), "read-only");
  }

  @Test
  void waitsOutACrashAndLosesNothingThatItAcknowledged() {
    MemorySource source = MemorySource.unbounded();
    var pipeline =
        CdcPipeline.from(source)
            .delivery(DatabaseTest.PERSISTENT)
            .to(PostgresSink.builder(url()).build());
    String log =
        logOf(
            () -> {
              try (RunningPipeline running = pipeline.start()) {
                IntStream.range(0, 100)
                    .forEach(id -> source.add(insert("t", id).with("n", 987654321)));
                DatabaseTest.eventually().until(() -> source.committed() == 100);

                server.kill();
                IntStream.range(100, 200)
                    .forEach(id -> source.add(insert("t", id).with("n", 987654321)));
                DatabaseTest.eventually()
                    .until(() -> running.health().state() == Health.State.DOWN);
                assertRefused(url(), server.address());
                server.restart();

                source.end();
                running.completion().block();
              }
            });

    assertThat(db.query("TABLE t")).hasSize(200);
    assertThat(log).contains(server.address()).doesNotContain("s3cr", "987654321");
  }

  @Test
  void aWriteThatIsGivenUpLeavesNoTransactionOpen() {
    Sink stuck =
        PostgresHandlerSink.builder(url())
            .name("h")
            .handler((changes, transaction) -> Mono.never())
            .build();
    String open =
        "SELECT 1 FROM pg_stat_activity WHERE usename = 'app' AND state = 'idle in transaction'";
    stuck.open().block();
    Disposable write = stuck.write(new Batch(List.of(insert("t", 1).toChange()))).subscribe();
    DatabaseTest.eventually()
        .until(() -> !db.query(open + " AND query LIKE '%processed%'").isEmpty());

    write.dispose();

    await().atMost(Duration.ofSeconds(30)).until(() -> db.query(open).isEmpty());
    assertThat(db.query("TABLE cdcsink.processed")).isEmpty();
    stuck.close().block();
  }

  @Test
  void onlyTheOwnerCanUpgradeTheTablesOfTheFirstRelease() throws IOException {
    db.execute("DROP SCHEMA cdcsink");
    db.execute(Files.readString(Path.of("src/test/resources/released/0.1.0/copy.sql")));
    db.execute(
        "GRANT USAGE ON SCHEMA cdcsink TO app; GRANT ALL ON ALL TABLES IN SCHEMA cdcsink TO app");
    var pipeline =
        CdcPipeline.from(MemorySource.of(insert("t", 1))).to(PostgresSink.builder(url()).build());

    String advice = catchThrowable(() -> pipeline.run().block()).getMessage();
    db.execute(advice.substring(advice.indexOf("ALTER TABLE"), advice.lastIndexOf(';')));

    DatabaseTest.write(PostgresSink.builder(url()).build(), List.of(insert("t", 1)));
    assertThat(db.query("TABLE t")).hasSize(1);
  }

  private String url() {
    return "postgresql://app:" + ENCODED + "@" + server.address() + "/" + db.name();
  }

  private static void assertRefused(String url, String because) {
    var pipeline =
        CdcPipeline.from(MemorySource.of(insert("t", 1))).to(PostgresSink.builder(url).build());
    var thrown = new AtomicReference<Throwable>();
    String log = logOf(() -> thrown.set(catchThrowable(() -> pipeline.run().block())));
    assertThat(thrown.get()).isInstanceOf(SetupException.class).hasMessageContaining(because);
    var trace = new StringWriter();
    thrown.get().printStackTrace(new PrintWriter(trace));
    assertThat(log + trace).doesNotContain("s3cr");
  }

  private static String logOf(Runnable work) {
    PrintStream original = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      work.run();
    } finally {
      System.setErr(original);
    }
    return log.toString(UTF_8);
  }
}
