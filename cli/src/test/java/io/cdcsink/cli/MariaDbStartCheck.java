package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.CdcPipeline;
import io.cdcsink.check.Finding;
import io.cdcsink.operations.Check;
import io.cdcsink.operations.Verify;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.server.MariaDbServer;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a MariaDB database, through {@code init} and {@code check}, to a verified copy. */
class MariaDbStartCheck {
  private final PostgresDatabase copy = PostgresServer.shared().newDatabase();

  @Test
  void theFirstFileIsCheckedAndRuns(@TempDir Path folder) throws Exception {
    try (MariaDbServer server = MariaDbServer.start();
        Connection root = DriverManager.getConnection(server.jdbcUrl());
        var sql = root.createStatement()) {
      for (String statement :
          List.of(
              "CREATE DATABASE shop",
              "USE shop",
              "CREATE USER cdc@'127.0.0.1' IDENTIFIED BY 'hunter2'",
              "GRANT SELECT ON shop.* TO cdc@'127.0.0.1'",
              "CREATE TABLE users (id int PRIMARY KEY, email varchar(99))",
              "CREATE TABLE orders (id int PRIMARY KEY, user_id int, FOREIGN KEY (user_id) REFERENCES users (id))",
              "CREATE TABLE audit (what text)",
              "INSERT INTO users VALUES (1, 'a@example.com')",
              "INSERT INTO orders VALUES (7, 1)",
              "SET GLOBAL binlog_row_image = MINIMAL")) {
        sql.execute(statement);
      }
      String url = "mariadb://cdc:hunter2@%s:%d/shop".formatted(MariaDbServer.HOST, server.port());
      var out = new StringWriter();
      Main.commandLine()
          .setOut(new PrintWriter(out))
          .execute("init", "--from", url, "--to", copy.url());
      assertThat(out.toString())
          .contains("shop.audit is left out", "redact: [email]", "join: {user_id: id}")
          .doesNotContain("hunter2");
      Path file = folder.resolve("p.yaml");
      Files.writeString(file, out.toString().replace("    slot: ", "    stopAt: end\n    slot: "));
      String password = copy.url().replaceFirst(".*:(.*)@.*", "$1");
      CdcPipeline pipeline =
          PipelineFile.load(
              file, Map.of("SOURCE_PASSWORD", "hunter2", "POSTGRES_PASSWORD", password));

      assertThat(Check.of(pipeline).run().stream().filter(Finding::isProblem).toList().toString())
          .contains("binlog_row_image", "REPLICATION SLAVE", "REPLICATION CLIENT", "ON cdcsink.*");

      sql.execute("SET GLOBAL binlog_row_image = FULL");
      sql.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cdc@'127.0.0.1'");
      sql.execute("GRANT CREATE, SELECT, INSERT, DELETE ON cdcsink.* TO cdc@'127.0.0.1'");
      assertThat(Check.of(pipeline).run()).isEmpty();
      pipeline.run().block(Duration.ofMinutes(1));
      assertThat(Verify.of(pipeline).againstSource().run().isClean()).isTrue();
      assertThat(copy.query("SELECT FROM orders")).hasSize(1);
    }
  }
}
