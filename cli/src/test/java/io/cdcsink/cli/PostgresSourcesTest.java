package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL to PostgreSQL with no Kafka, on the class path that the command has. */
class PostgresSourcesTest {
  private static final PostgresDatabase shop = PostgresServer.shared().newDatabase();
  private static final PostgresDatabase copy = PostgresServer.shared().newDatabase();

  @TempDir Path folder;
  private final StringWriter err = new StringWriter();

  @BeforeEach
  void createTheTables() {
    for (PostgresDatabase database : List.of(shop, copy)) {
      database.execute(
          """
          DROP SCHEMA IF EXISTS public, cdcsink CASCADE; CREATE SCHEMA public;
          CREATE TABLE items (id int PRIMARY KEY, price numeric(12, 2), updated_at timestamptz DEFAULT now())
          """);
    }
  }

  private int run(String yaml) throws IOException {
    String sinks = "\nsinks: [{postgres: {url: \"%s\"}}]".formatted(copy.url());
    Path file =
        Files.writeString(folder.resolve("p.yaml"), yaml.replace("$SHOP", shop.url()) + sinks);
    return Main.commandLine()
        .setOut(new PrintWriter(new StringWriter()))
        .setErr(new PrintWriter(err))
        .execute("run", file.toString());
  }

  private void assertCopies(String yaml, String expected) throws IOException {
    assertThat(run(yaml)).as("%s", err).isZero();
    assertThat(
            copy.query("SELECT string_agg(id || '=' || price, ' ' ORDER BY id) v FROM items")
                .get(0)
                .text("v"))
        .isEqualTo(expected);
  }

  @Test
  void debeziumCopiesASnapshotAndThenTheLogThroughAnExpression() throws IOException {
    String yaml =
        """
        source:
          debezium:
            url: $SHOP
            slot: %s
            tables: items, public.items
            stopAt: end
            properties: {max.batch.size: 100}
        tables:
          items: {keepRows: row.id < 9}
        """
            .formatted(shop.name());
    shop.execute("INSERT INTO items VALUES (1, 7.90), (2, 1), (9, 1)");
    assertCopies(yaml, "1=7.90 2=1.00");

    shop.execute("DELETE FROM items WHERE id = 2; INSERT INTO items VALUES (3, 3)");
    assertCopies(yaml, "1=7.90 3=3.00");

    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .untilAsserted(() -> shop.execute("SELECT pg_drop_replication_slot(current_database())"));
    assertThat(run(yaml)).isOne();
    assertThat(err.toString()).contains("is gone");
  }

  @Test
  void pollsATableByItsTime() throws IOException {
    String yaml =
        """
        source:
          poll: {url: "$SHOP", table: items, byUpdatedAt: updated_at, clockTolerance: 0s, pageSize: 1, stopAt: end}
        checkpoints: {file: checkpoints.json}
        """;
    shop.execute("INSERT INTO items VALUES (1, 7.90), (2, 1)");
    assertCopies(yaml, "1=7.90 2=1.00");

    copy.execute("DELETE FROM items WHERE id = 1");
    shop.execute("UPDATE items SET price = 2, updated_at = now() WHERE id = 2");
    assertCopies(yaml, "2=2.00");
  }

  @Test
  void pollsATriggerTableByItsId() throws IOException {
    shop.execute(
        """
        CREATE TABLE log (id serial, name text DEFAULT 'items', op text, old jsonb, new jsonb);
        INSERT INTO log (op, old, new) VALUES ('INSERT', NULL, '{"id": 1, "price": 7.90}'),
          ('I', NULL, '{"id": 2, "price": 1}'), ('delete', '{"id": 2}', NULL)
        """);
    assertCopies(
        """
        source:
          poll:
            url: $SHOP
            table: log
            byId: id
            changeColumns: {table: name, operation: op, before: old, after: new}
            interval: 50ms
            stopAt: end
        tables:
          items: {key: [id]}
        """,
        "1=7.90");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          poll: {url: "$SHOP", table: t}                     | exactly one of byId and byUpdatedAt
          poll: {url: "$SHOP", table: t, by_id: id}          | Did you mean "byId"?
          poll: {url: "$SHOP", table: t, stopAt: soon}       | never, end
          debezium: {url: "oracle://app:test-password@db"}   | postgresql://
          debezium: {url: "$SHOP", slot: My-Slot}            | lower-case
          debezium: {url: "$SHOP", properties: {plugin.name: x}} | cannot be set
          """)
  void aMistakeIsNamedWithItsLine(String source, String message) throws IOException {
    assertThat(run("source:\n  " + source)).isEqualTo(2);
    assertThat(err.toString()).contains("line 2", message).doesNotContain(PostgresServer.PASSWORD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          debezium: {url: "$SHOP", stopAt: end}                       | goods | price | table "goods"
          debezium: {url: "$SHOP", tables: items, stopAt: end}        | Items | price | table "Items"
          poll: {url: "$SHOP", table: items, byId: id, stopAt: end}   | goods | price | table "goods"
          poll: {url: "$SHOP", table: items, byId: sequence, stopAt: end} | items | cost  | column "cost"
          """)
  void aRedactionIsCheckedAgainstTheCatalog(
      String source, String table, String column, String wrong) throws IOException {
    shop.execute("ALTER TABLE items ADD sequence serial; INSERT INTO items VALUES (1, 7.90)");
    String yaml = "source:\n  %s\nredactSecret: sixteen characters\ntables: {%s: {redact: %s}}";

    assertThat(run(yaml.formatted(source, table, column))).isOne();

    assertThat(err.toString()).contains(wrong, "The nearest name is");
    assertThat(copy.query("SELECT id FROM items")).isEmpty();
  }

  /** A library of these families fails at run time beside a sibling of another version. */
  @ParameterizedTest
  @ValueSource(strings = {"org/apache/kafka", "io/netty", "com/fasterxml/jackson"})
  void eachFamilyOnTheClassPathHasOneVersion(String group) {
    assertThat(
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(
                    jar ->
                        jar.toString().replace(File.separatorChar, '/').contains("/" + group + "/"))
                .map(
                    jar ->
                        jar.getParent()
                            .getFileName()
                            .toString()
                            .replaceFirst("(\\d+\\.\\d+).*", "$1"))
                .distinct())
        .hasSize(1);
  }
}
