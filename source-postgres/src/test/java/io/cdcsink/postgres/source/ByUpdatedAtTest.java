package io.cdcsink.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByUpdatedAtTest extends PollingTest {
  private final PostgresSource.Builder items =
      poll("items").byUpdatedAt("updated_at").clockTolerance(Duration.ZERO);

  @BeforeEach
  void createTheTable() {
    db.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, stock int, updated_at timestamptz DEFAULT now());
        CREATE INDEX ON items (updated_at, id);
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          NEW.updated_at = now(); RETURN NEW;
        END $$;
        CREATE TRIGGER touch BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION touch();
        """);
  }

  @Test
  void readsEachRowOnceWhenAllShareATimeAcrossPagesAndARestart() {
    db.execute("INSERT INTO items SELECT n, 0 FROM generate_series(50, 1, -1) n");
    sink.failing(change -> change.key().id().equals("24") ? new SetupException("stop") : null);
    assertStops(items.pageSize(7), "stop");
    sink.failing(change -> null);

    assertThat(drain(items)).isBetween(27L, 50L);

    assertThat(sink.rows("items")).hasSize(50);
    db.execute("UPDATE items SET stock = 1 WHERE id <= 20");
    assertThat(drain(items)).isEqualTo(20);
    assertThat(drain(items)).isZero();
    awaitCopy("items");
  }

  @Test
  void aPreparedTransactionIsReadAfterTheServerRestarts() {
    try (var server = PostgresServer.start(Map.of("max_prepared_transactions", "1"))) {
      PostgresDatabase own = server.database("postgres");
      own.execute("CREATE TABLE items (id int PRIMARY KEY, at timestamptz DEFAULT now())");
      var source = poll(own, "items").byUpdatedAt("at").clockTolerance(Duration.ZERO);
      own.execute("BEGIN; INSERT INTO items VALUES (1); PREPARE TRANSACTION 'late'");
      own.execute("INSERT INTO items VALUES (2)");
      try (RunningPipeline run = from(source).to(sink).start()) {
        soon().until(() -> sink.rows("items").containsKey("2"));
        server.kill();
        server.restart();
        own.execute("INSERT INTO items VALUES (3)");
        soon().until(() -> sink.rows("items").containsKey("3"));

        own.execute("COMMIT PREPARED 'late'");

        soon().untilAsserted(() -> assertThat(sink.rows("items")).containsOnlyKeys("1", "2", "3"));
      }
    }
  }

  /** It has written nothing when the others are read, and it sets the time of one of them back. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLateCommitIsReadAndDelaysNoOtherRow(boolean whileStopped) throws SQLException {
    db.execute(
        "CREATE USER %1$s; GRANT USAGE ON SCHEMA public TO %1$s; GRANT SELECT ON items TO %1$s"
            .formatted(db.name() + whileStopped));
    CdcPipeline pipeline =
        from(PostgresSource.builder(db.url() + "?user=" + db.name() + whileStopped)
                .table("items")
                .byUpdatedAt("updated_at")
                .clockTolerance(Duration.ZERO)
                .interval(Duration.ofMillis(20)))
            .dedupe()
            .to(sink);
    String lateWrites =
        "INSERT INTO items VALUES (1, 1); UPDATE items SET stock = 9 WHERE id = 2; COMMIT";
    try (var late = new Open("SELECT now()")) {
      try (RunningPipeline run = pipeline.start()) {
        db.execute("INSERT INTO items VALUES (2, 2)");
        awaitCopy("items");
        db.execute("INSERT INTO items VALUES (3, 3)");
        awaitCopy("items");
        if (!whileStopped) {
          late.execute(lateWrites);
          awaitCopy("items");
          assertThat(run.summary().records()).as("row 3 is not delivered again").isEqualTo(4);
          return;
        }
      }
      late.execute(lateWrites);
    }
    try (RunningPipeline run = pipeline.start()) {
      awaitCopy("items");
    }
  }

  @Test
  void aTimeFromASlowClockIsReadWithinTheTolerance() {
    db.execute(
        "INSERT INTO items VALUES (2, 2), (3, 3); INSERT INTO items VALUES (9, 9, 'infinity')");
    drain(items.clockTolerance(Duration.ofHours(1)));
    db.execute("INSERT INTO items VALUES (1, 1, now() - interval '30 minutes')");

    drain(items);

    assertThat(sink.rows("items")).containsOnlyKeys("1", "2", "3");
  }

  @Test
  void convergesUnderConcurrentWritesAndRestarts() {
    restartUnderWrites("items", from(items.pageSize(5)).dedupe().to(sink)::start);
  }

  @Test
  void oddNamesKeysAndTypesReachAPostgresCopyCellForCell() {
    db.execute(
        """
        CREATE TABLE "Odd; 'one' $1" (
          "k'$2\\é" text, t uuid, "changed at" timestamp(0) NOT NULL DEFAULT '2026-03-02 08:15', r int,
          price numeric(30, 10), ratio float8, cash money, picture bytea, flags bit(12), flag bit,
          doc jsonb, tags text[], day date, at timestamptz, clock time, span interval,
          PRIMARY KEY (t, "k'$2\\é"));
        INSERT INTO "Odd; 'one' $1" ("k'$2\\é", t) SELECT k, md5('')::uuid FROM unnest('{a,B,"''",é,""}'::text[]) k;
        INSERT INTO "Odd; 'one' $1" VALUES ('full', gen_random_uuid(), '1969-01-01', 1,
          12345678901234567890.0123456789, 0.1::float8 + 0.2, 1234.5, decode(repeat('00ff', 99), 'hex'),
          B'101000000011', B'1', '{"a": [1, null]}', '{x,NULL,"y z"}', '2026-03-02',
          '2026-03-02 08:15:00.123456+02', '23:59:59.5', '1 month 2 days 03:04:05.6');
        CREATE SCHEMA copy;
        CREATE TABLE copy."Odd; 'one' $1" (LIKE "Odd; 'one' $1" INCLUDING ALL)
        """);

    from(poll("Odd; 'one' $1").byUpdatedAt("changed at").pageSize(2).stopAtEnd())
        .to(PostgresSink.builder(db.url()).sameTypesAsSource().target("copy.{table}").build())
        .run()
        .block();

    String rows = "SELECT q::text AS line FROM %s.\"Odd; 'one' $1\" q ORDER BY 1";
    assertThat(db.query(rows.formatted("copy")).stream().map(row -> row.text("line")))
        .hasSize(6)
        .isEqualTo(
            db.query(rows.formatted("public")).stream().map(row -> row.text("line")).toList());
  }

  @Test
  void jsonStringsAndNullsStayWhatTheyAre() {
    db.execute(
        """
        CREATE TABLE docs (id serial PRIMARY KEY, at timestamptz NOT NULL DEFAULT '2026-03-02',
          doc jsonb, loose json, docs jsonb[], picture bytea DEFAULT 'x');
        INSERT INTO docs (doc, loose, docs) SELECT v::jsonb, v::json, ARRAY[v::jsonb, '[1]', NULL]
          FROM unnest(ARRAY['"123"', '123', '"hello"', '"{}"', '{}', 'null', '""', NULL]) v;
        CREATE SCHEMA copy;
        CREATE TABLE copy.docs (LIKE docs INCLUDING ALL)
        """);

    from(poll("docs").byUpdatedAt("at").stopAtEnd())
        .to(PostgresSink.builder(db.url()).sameTypesAsSource().target("copy.{table}").build())
        .run()
        .block();

    String rows = "SELECT q::text AS line FROM %s.docs q ORDER BY id";
    assertThat(db.query(rows.formatted("copy")).stream().map(row -> row.text("line")))
        .hasSize(8)
        .isEqualTo(
            db.query(rows.formatted("public")).stream().map(row -> row.text("line")).toList());
  }

  @Test
  void stopsWhenATimeIsSetToNullWhileItRuns() {
    db.execute("INSERT INTO items VALUES (1, 1)");
    try (RunningPipeline run = from(items).to(sink).start()) {
      awaitCopy("items");
      db.execute("INSERT INTO items VALUES (2, 2, NULL)");

      assertThatThrownBy(() -> run.completion().block(Duration.ofSeconds(60)))
          .hasMessageContaining("null in some rows");
    }
  }

  @Test
  void stopsWhenRowLevelSecurityWouldHideRows() {
    db.execute(
        """
        CREATE USER %1$s; GRANT USAGE ON SCHEMA public TO %1$s; GRANT SELECT ON items TO %1$s;
        ALTER TABLE items ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON items USING (id = 1)
        """
            .formatted(db.name() + "_limited"));

    assertStops(
        PostgresSource.builder(db.url() + "?user=" + db.name() + "_limited")
            .table("items")
            .byUpdatedAt("updated_at"),
        "BYPASSRLS");
  }

  @Test
  void namesATableThatCannotBePolledByTime() {
    assertStops(poll("items").byUpdatedAt("stock"), "is integer", "timestamp");
    db.execute("INSERT INTO items VALUES (1, 1, NULL)");
    assertStops(items, "null in some rows");
    db.execute("ALTER TABLE items DROP CONSTRAINT items_pkey");
    assertStops(items, "needs a primary key");
  }
}
