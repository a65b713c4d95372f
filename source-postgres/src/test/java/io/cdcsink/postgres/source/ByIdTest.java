package io.cdcsink.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ByIdTest extends PollingTest {
  private final PostgresSource.Builder outbox = poll("outbox").byId("id");

  @BeforeEach
  void createTheOutbox() {
    db.execute("CREATE TABLE outbox (id bigserial PRIMARY KEY, stock int, body text)");
  }

  @Test
  void readsEachRowOnceAcrossPagesAndRuns() {
    assertThat(drain(outbox.pageSize(4))).isZero();
    db.execute("INSERT INTO outbox (stock) SELECT generate_series(1, 12)");
    assertThat(drain(outbox)).isEqualTo(12);
    db.execute("DELETE FROM outbox; INSERT INTO outbox (stock) VALUES (1)");
    assertThat(drain(outbox)).isOne();
    assertThat(sink.rows("public.outbox")).hasSize(13);
  }

  @Test
  void aPageThatEndsAtItsSizeInBytesIsNotTheLast() {
    db.execute("INSERT INTO outbox (body) SELECT repeat('x', 4500000) FROM generate_series(1, 3)");
    assertThat(drain(outbox)).isEqualTo(3);
  }

  /** The second has only taken its id, so no snapshot lists it and it has no lock on the table. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INSERT INTO outbox DEFAULT VALUES | COMMIT",
        "SELECT nextval('outbox_id_seq')   | INSERT INTO outbox VALUES (lastval()); COMMIT"
      })
  void waitsForALowerIdThatCommitsLateAndSaysSo(String first, String last) throws SQLException {
    try (var late = new Open(first);
        var reader = new Open("SELECT FROM outbox")) {
      db.execute("INSERT INTO outbox DEFAULT VALUES");
      try (RunningPipeline run = from(outbox.warnAfter(Duration.ofMillis(100))).to(sink).start()) {
        soon().until(() -> run.health().toString().contains("open transaction of server process"));
        assertThat(sink.rows("outbox")).isEmpty();

        late.execute(last);

        soon().untilAsserted(() -> assertThat(sink.rows("outbox")).containsOnlyKeys("1", "2"));
        soon().until(() -> run.health().isUp());
      }
    }
  }

  @Test
  void followsATwoPhaseCommitAndOutlastsARestart() throws SQLException {
    try (var server = PostgresServer.start(Map.of("max_prepared_transactions", "1"))) {
      PostgresDatabase own = server.database("postgres");
      own.execute("CREATE TABLE outbox (id int GENERATED ALWAYS AS IDENTITY)");
      var source = poll(own, "outbox").byId("id").warnAfter(Duration.ofMillis(100));
      try (var late = new Open(own, "INSERT INTO outbox DEFAULT VALUES")) {
        own.execute("INSERT INTO outbox DEFAULT VALUES");
        try (RunningPipeline run = from(source).to(sink).start()) {
          soon().until(() -> run.health().toString().contains("open transaction"));
          late.execute("PREPARE TRANSACTION 'late'");
          soon().until(() -> run.health().toString().contains("a prepared transaction"));
          server.kill();
          soon().until(() -> !run.health().toString().contains("a prepared transaction"));
          server.restart();
          // It has another name now, and must still be waited for.
          soon()
              .until(
                  () ->
                      run.health().toString().contains("a prepared transaction")
                          || !sink.rows("outbox").isEmpty());
          assertThat(sink.rows("outbox")).isEmpty();
          own.execute("COMMIT PREPARED 'late'");
          soon().untilAsserted(() -> assertThat(sink.rows("outbox")).containsOnlyKeys("1", "2"));
        }
      }
      server.kill();
      assertStops(source, server.address(), "Check the address");
    }
  }

  private CdcPipeline.Builder triggerTable() {
    db.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, stock int);
        CREATE TABLE changes (
          id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
          changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
          table_name text NOT NULL, operation text NOT NULL, old_row jsonb, new_row jsonb);
        CREATE FUNCTION log_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO changes (table_name, operation, old_row, new_row)
          VALUES (TG_TABLE_SCHEMA || '.' || TG_TABLE_NAME, TG_OP, to_jsonb(OLD), to_jsonb(NEW));
          RETURN NULL;
        END $$;
        CREATE TRIGGER log_rows AFTER INSERT OR UPDATE OR DELETE ON items
          FOR EACH ROW EXECUTE FUNCTION log_change();
        CREATE TRIGGER log_truncate AFTER TRUNCATE ON items EXECUTE FUNCTION log_change();
        """);
    return from(poll("public.changes")
            .byId("id")
            .changeColumns("table_name", "operation", "old_row", "new_row")
            .timeColumn("changed_at"))
        .key("items", "id");
  }

  @Test
  void aTriggerTableCarriesDeletesKeyChangesAndTruncates() {
    try (RunningPipeline run = triggerTable().to(sink).start()) {
      db.execute("INSERT INTO items VALUES (1, 1), (2, 2), (3, 3)");
      awaitCopy("items");
      db.execute("DELETE FROM items WHERE id = 1; UPDATE items SET id = 9 WHERE id = 2");
      awaitCopy("items");
      db.execute("TRUNCATE items; INSERT INTO items VALUES (4, NULL)");
      awaitCopy("items");
    }
    assertThat(sink.rows("public.items")).containsOnlyKeys("4");
    assertThat(sink.batches().get(0).changes().get(0).sourceTime()).isAfter(Instant.EPOCH);
  }

  @Test
  void readsEveryRowOfATriggerTableOnceUnderConcurrentWritesAndRestarts() {
    List<String> read = new CopyOnWriteArrayList<>();
    CdcPipeline pipeline =
        triggerTable().filter(c -> read.add(c.metadata().text("version"))).to(sink);

    restartUnderWrites("items", pipeline::start);

    assertThat(read)
        .isEqualTo(
            db.query("SELECT id FROM changes ORDER BY id").stream()
                .map(r -> r.text("id"))
                .toList());
  }

  @Test
  void aPayloadIsReadByTheFormatAndABadOneIsADeadLetter() {
    db.execute(
        """
        INSERT INTO outbox (body) VALUES ('garbage'), (NULL),
          ('{"operation": "INSERT", "table": "items", "timestamp": 1772439300, "after": {"id": 7}}')
        """);
    var deadLetters = new MemoryDeadLetters();

    from(outbox.payloadColumn("body").stopAtEnd())
        .key("items", "id")
        .deadLetters(deadLetters)
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("items")).containsOnlyKeys("7");
    assertThat(deadLetters.letters()).hasSize(1);
  }

  @Test
  void stopsWhenIdsDoNotRise() {
    db.execute("INSERT INTO outbox (stock) VALUES (1), (2)");
    drain(outbox);

    db.execute("TRUNCATE outbox RESTART IDENTITY; INSERT INTO outbox DEFAULT VALUES");
    assertStops(outbox, "started over", "past 2");

    db.execute("ALTER SEQUENCE outbox_id_seq OWNED BY NONE CACHE 20");
    assertStops(outbox, "ALTER SEQUENCE outbox_id_seq CACHE 1");
  }

  @Test
  void namesAWrongTableColumnOrPermission() {
    assertStops(poll("Outbox").byId("id"), "no table Outbox");
    assertStops(poll("outbox").byId("ID"), "no column ID", "[id, stock, body]");
    assertStops(poll("outbox").byId("body"), "is text", "bigint");
    db.execute("CREATE USER %1$s; GRANT USAGE ON SCHEMA public TO %1$s".formatted(db.name()));
    var limited =
        PostgresSource.builder(db.url() + "?user=" + db.name()).table("outbox").byId("id");
    assertStops(limited, "permission denied for table outbox");

    db.execute(
        "GRANT SELECT ON outbox TO %s; INSERT INTO outbox DEFAULT VALUES".formatted(db.name()));
    assertThat(drain(limited)).isOne();
    assertStops(poll("outbox").byId("stock"), "not made by polling column stock");
  }

  @Test
  void refusesSettingsThatDoNotGoTogether() {
    for (PostgresSource.Builder wrong :
        List.of(
            PostgresSource.builder(db.url()).byId("id"),
            poll("t"),
            poll("t").byId("id").byUpdatedAt("at"),
            poll("t").byUpdatedAt("at").payloadColumn("body"),
            poll("t").byId("id").clockTolerance(Duration.ZERO),
            poll("t").byId("id").payloadColumn("body").timeColumn("at"))) {
      assertThatThrownBy(wrong::build).isInstanceOf(IllegalArgumentException.class);
    }
  }
}
