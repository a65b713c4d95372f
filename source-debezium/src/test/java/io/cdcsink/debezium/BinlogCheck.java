package io.cdcsink.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.server.MariaDbServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs on MariaDB, or with -Dcdcsink.mysqlHome and MySQL's driver on MySQL. */
class BinlogCheck {
  private static MariaDbServer server;
  private static final AtomicInteger databases = new AtomicInteger();

  private final String name = "shop" + databases.incrementAndGet();
  private final MemorySink sink = MemorySink.create();

  @BeforeAll
  static void start() {
    String mysql = System.getProperty("cdcsink.mysqlHome");
    server = mysql == null ? MariaDbServer.start() : MariaDbServer.startMysql(Path.of(mysql));
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void createShop() throws SQLException {
    try (Connection root = DriverManager.getConnection(server.jdbcUrl())) {
      root.createStatement().execute("CREATE DATABASE " + name);
    }
    execute(
        "CREATE USER " + name + "@'127.0.0.1' IDENTIFIED BY 'secret'",
        "GRANT SELECT ON " + name + ".* TO " + name + "@'127.0.0.1'",
        "GRANT CREATE, SELECT, INSERT, DELETE ON cdcsink.* TO " + name + "@'127.0.0.1'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + name + "@'127.0.0.1'",
        "CREATE TABLE items (id int PRIMARY KEY, stock int DEFAULT 7)",
        "INSERT INTO items VALUES (1, 0), (2, NULL), (3, 0)");
  }

  private void execute(String... statements) throws SQLException {
    try (Connection root = connect()) {
      for (String statement : statements) {
        root.createStatement().execute(statement);
      }
    }
  }

  private Connection connect() throws SQLException {
    Connection root = DriverManager.getConnection(server.jdbcUrl());
    root.setCatalog(name);
    return root;
  }

  private DebeziumSource.Builder source() {
    return DebeziumSource.builder(
            "mysql://%s:secret@127.0.0.1:%d/%1$s".formatted(name, server.port()))
        .slot(name);
  }

  private void catchUp(DebeziumSource.Builder source) {
    Shop.pipeline(source.stopAtEnd().build()).to(sink).run().block(Duration.ofMinutes(1));
  }

  private void assertCopied(String table) throws SQLException {
    Map<String, String> stored = new TreeMap<>();
    try (Connection root = connect();
        ResultSet rows = root.createStatement().executeQuery("SELECT id, stock FROM " + table)) {
      while (rows.next()) {
        stored.put(rows.getString(1), String.valueOf(rows.getString(2)));
      }
    }
    Map<String, String> copied = new TreeMap<>();
    sink.rows(table).forEach((id, row) -> copied.put(id, String.valueOf(row.text("stock"))));
    assertThat(copied).isEqualTo(stored);
  }

  @Test
  void aCopyFollowsMigrationsAndRestarts() throws SQLException {
    catchUp(source());
    assertCopied("items");
    execute(
        "UPDATE items SET stock = 1 WHERE id = 1",
        "ALTER TABLE items ADD COLUMN sold BOOLEAN FIRST, ADD size enum('s', 'x,l'), ADD doc JSON",
        "INSERT INTO items VALUES (true, 4, 4, 'x,l', '{}')",
        "DELETE FROM items WHERE id = 3");
    try (RunningPipeline run = Shop.pipeline(source().build()).to(sink).start()) {
      Shop.soon(run).untilAsserted(() -> assertCopied("items"));
      server.restart();
      execute("UPDATE items SET id = 5, stock = 5 WHERE id = 4");
      Shop.soon(run).untilAsserted(() -> assertCopied("items"));
    }
    execute(
        "INSERT INTO items VALUES (true, 6, 6, 'x,l', '{}')",
        "CREATE TABLE more (id int PRIMARY KEY, stock int)",
        "INSERT INTO more VALUES (1, 1)",
        "ALTER TABLE items ADD INDEX (stock)");
    catchUp(source().tables("items", "more"));
    assertCopied("items");
    assertCopied("more");
    assertReadAsStreamed("items", "5", "6");

    execute(
        "CREATE TABLE next (id int PRIMARY KEY, stock int)",
        "INSERT INTO next VALUES (9, 9)",
        "UPDATE more SET stock = 2",
        "RENAME TABLE items TO old, next TO items",
        "INSERT INTO items VALUES (10, 10)");
    catchUp(source());
    assertCopied("items");
    assertCopied("more");
    assertThat(sink.rows("old")).isEmpty();
  }

  private void assertReadAsStreamed(String table, String... ids) {
    Plan plan = Plan.of(CdcPipeline.from(source().build()).to(sink));
    try (SourceTables tables = SourceTables.open(plan, List.of())) {
      RowPage page =
          tables
              .table(tables.called(table).get(0))
              .lookUp(Stream.of(ids).map(Key::ofText).toList())
              .page();
      assertThat(page.rows()).hasSize(ids.length);
      for (Change read : page.rows()) {
        assertThat(new String(read.row().toJson(), UTF_8))
            .isEqualTo(new String(sink.rows(table).get(read.key().id()).toJson(), UTF_8));
        assertThat(read.version()).isEqualTo(page.version());
      }
    }
  }

  @Test
  void streamedValuesEqualThoseThatAreRead() throws SQLException {
    execute(
        """
        CREATE TABLE typed (id int PRIMARY KEY, a bigint unsigned, b decimal(12,2), c float, d time(6),
          e datetime, f timestamp(3) NULL, g json, h bit(10), i year, j point, k set('a', 'b'),
          l binary(3), m date, n varchar(9) CHARACTER SET latin1, o bit(1), p int(5) zerofill)""");
    catchUp(source().tables("typed"));
    execute(
        "SET sql_mode = ''",
        """
        INSERT INTO typed VALUES (1, 18446744073709551615, 7.9, 16777215, '-01:02:03.5',
          '2024-03-31 02:30:00', '2024-03-31 02:30:00.120', '{"a": [1, "b c"]}', 515, 2024, POINT(1, 2),
          'a,b', 'a', '0000-00-00', 'café', 1, 42)""");
    catchUp(source().tables("typed"));

    assertReadAsStreamed("typed", "1");
    assertThat(sink.rows("typed").get("1").text("a")).isEqualTo("18446744073709551615");
  }

  @Test
  void aPurgedLogStopsThePipelineUntilItStartsOver() throws SQLException {
    catchUp(source());
    execute("DELETE FROM items WHERE id = 1", "FLUSH BINARY LOGS");
    Shop.soon()
        .until(
            () -> {
              execute("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
              try (Connection root = connect();
                  ResultSet files = root.createStatement().executeQuery("SHOW BINARY LOGS")) {
                return files.next() && !files.next();
              }
            });
    assertThatThrownBy(() -> catchUp(source())).hasMessageContaining("checkpoints reset");

    try (SourceCheckpoints kept = source().build().openCheckpoints(name, false)) {
      kept.reset(Map.of(name, Checkpoint.at(kept.beginnings(kept.checkpoints()).get(name))));
    }
    catchUp(source());
    assertCopied("items");
  }

  @Test
  void aWrongSetUpIsNamed() throws SQLException {
    execute("CREATE TABLE keyless (n int)");
    assertThatThrownBy(() -> catchUp(source().tables("keyless")))
        .hasMessageContaining("has no primary key");
    assertThatThrownBy(() -> catchUp(source().password("wrong")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Access denied");
    execute("SET GLOBAL binlog_row_image = 'MINIMAL'");
    try {
      assertThatThrownBy(() -> catchUp(source()))
          .hasMessageContaining("binlog_row_image = MINIMAL");
    } finally {
      execute("SET GLOBAL binlog_row_image = 'FULL'");
    }
  }
}
