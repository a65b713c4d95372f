package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.debezium.DebeziumSource;
import io.cdcsink.operations.Backfill;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.Verify;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.testkit.server.MariaDbServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Backfills and verifications beside embedded Debezium on MariaDB. */
class MariaDbBackfillCheck {
  private static final Duration LONG = Duration.ofMinutes(1);

  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();

  @Test
  void aPurgedLogIsMadeGoodAndARunningCopyIsRepaired() throws SQLException {
    try (MariaDbServer server = MariaDbServer.start();
        Connection root = DriverManager.getConnection(server.jdbcUrl());
        var sql = root.createStatement()) {
      for (String statement :
          List.of(
              "CREATE DATABASE shop",
              "USE shop",
              "CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'secret'",
              "GRANT ALL ON *.* TO cdc@'127.0.0.1'",
              "CREATE TABLE items (id int PRIMARY KEY, n int)",
              "INSERT INTO items VALUES (1, 0), (2, 0), (3, 0)")) {
        sql.execute(statement);
      }
      copy.execute("CREATE TABLE items (id int PRIMARY KEY, n int)");
      String url = "mariadb://cdc:secret@%s:%d/shop".formatted(MariaDbServer.HOST, server.port());
      pipeline(DebeziumSource.builder(url).stopAtEnd()).run().block(LONG);
      sql.execute("DELETE FROM items WHERE id = 1");
      sql.execute("UPDATE items SET n = 2 WHERE id = 2");
      sql.execute("FLUSH BINARY LOGS");
      await()
          .atMost(LONG)
          .until(
              () -> {
                sql.execute("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
                try (var files = sql.executeQuery("SHOW BINARY LOGS")) {
                  return files.next() && !files.next();
                }
              });
      assertThatThrownBy(() -> pipeline(DebeziumSource.builder(url).stopAtEnd()).run().block(LONG))
          .hasMessageContaining("cdcsink backfill");

      assertThat(Backfill.of(pipeline(DebeziumSource.builder(url))).run().liftedStop()).isTrue();

      assertThat(rows()).isEqualTo("2=2 3=0");
      try (RunningPipeline running = pipeline(DebeziumSource.builder(url)).start()) {
        sql.execute("INSERT INTO items VALUES (1, 5)");
        await().atMost(LONG).until(() -> rows().equals("1=5 2=2 3=0"));
        copy.execute("UPDATE items SET n = 9 WHERE id = 3");
        Verification found = Verify.of(pipeline(DebeziumSource.builder(url))).repair().run();

        assertThat(found.copies().get("postgres").repaired()).isOne();
        assertThat(rows()).isEqualTo("1=5 2=2 3=0");
        assertThat(running.health().isUp()).isTrue();
      }
    }
  }

  private CdcPipeline pipeline(DebeziumSource.Builder source) {
    return CdcPipeline.from(source.build()).to(PostgresSink.builder(copy.url()).build());
  }

  private String rows() {
    return copy.query("SELECT string_agg(id || '=' || n, ' ' ORDER BY id) v FROM items")
        .get(0)
        .text("v");
  }
}
