package io.cdcsink.debezium;

import static io.cdcsink.debezium.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.SetupException;
import io.cdcsink.status.Notice;
import io.cdcsink.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What happens to tables with no record in the stream. */
class MigrationsTest {
  private static final String SWAP =
      """
      CREATE TABLE fresh (LIKE swapped INCLUDING ALL);
      INSERT INTO fresh SELECT id, stock + 10 FROM swapped WHERE id > 1;
      ALTER TABLE swapped RENAME TO set_aside; ALTER TABLE fresh RENAME TO swapped;
      """;

  @Test
  void duringAStopEachTableWithAGapIsReadAgainAndNoOther() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.create("swapped", "renamed", "unpublished", "returning_", "reidentified", "maintained");
      shop.createPartitioned("truncated", "dropped", "reattached", "attached", "grown");
      String[] emptied = {
        "swapped",
        "renamed",
        "unpublished",
        "returning_",
        "reidentified",
        "truncated",
        "dropped",
        "reattached"
      };
      String[] all =
          Stream.concat(Stream.of(emptied), Stream.of("attached", "grown", "maintained"))
              .toArray(String[]::new);
      shop.catchUp(shop.source().tables(all));
      assertThat(shop.truncated).isEmpty();
      shop.database.execute("DELETE FROM returning_ WHERE id = 1");
      shop.catchUp(
          shop.source()
              .tables(Stream.of(all).filter(t -> !t.equals("returning_")).toArray(String[]::new)));

      shop.database.execute(
          SWAP
              + """
              ALTER TABLE renamed RENAME TO away; DELETE FROM away WHERE id = 1;
              ALTER TABLE away RENAME TO renamed;
              ALTER PUBLICATION %1$s DROP TABLE unpublished; DELETE FROM unpublished WHERE id = 1;
              ALTER PUBLICATION %1$s ADD TABLE unpublished;
              ALTER TABLE reidentified ALTER stock SET NOT NULL;
              CREATE UNIQUE INDEX by_stock ON reidentified (stock);
              ALTER TABLE reidentified REPLICA IDENTITY USING INDEX by_stock;
              INSERT INTO reidentified VALUES (0, 0); DELETE FROM reidentified WHERE id = 2;
              ALTER TABLE reidentified REPLICA IDENTITY DEFAULT;
              INSERT INTO truncated VALUES (3, 3); TRUNCATE truncated_low;
              INSERT INTO truncated VALUES (4, 4);
              DROP TABLE dropped_low;
              ALTER TABLE reattached DETACH PARTITION reattached_low; DELETE FROM reattached_low;
              ALTER TABLE reattached ATTACH PARTITION reattached_low FOR VALUES FROM (0) TO (10);
              CREATE TABLE loaded (LIKE attached); INSERT INTO loaded VALUES (21, 21);
              ALTER TABLE attached ATTACH PARTITION loaded FOR VALUES FROM (20) TO (30);

              CREATE TABLE grown_more PARTITION OF grown FOR VALUES FROM (20) TO (30);
              INSERT INTO grown VALUES (21, 21);
              CREATE TABLE premade (LIKE grown);
              ALTER TABLE grown ATTACH PARTITION premade FOR VALUES FROM (30) TO (40);
              CREATE USER %1$s; GRANT SELECT ON maintained TO %1$s; ALTER TABLE maintained OWNER TO %1$s;
              ALTER TABLE maintained REPLICA IDENTITY FULL; CREATE INDEX ON maintained (stock);
              UPDATE maintained SET stock = 5
              """
                  .formatted(shop.database.name()));
      shop.database.execute("VACUUM (FULL, FREEZE) grown_low, grown_high, maintained");
      int sentBefore = shop.sent(Operation.SNAPSHOT).size();
      shop.catchUp(shop.source().tables(all));

      shop.assertCopied(all);
      assertThat(shop.truncated).containsExactlyInAnyOrder(emptied);
      assertThat(shop.sent(Operation.SNAPSHOT).stream().skip(sentBefore))
          .extracting(change -> change.table().name())
          .doesNotContain("grown", "maintained");
    }
  }

  @Test
  void aRunningPipelineFollowsASwapAndShiftedKeysReportsChangedRowsAndStopsForALostTable() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.create("swapped");
      shop.database.execute(
          """
          CREATE TABLE ranks (id int PRIMARY KEY DEFERRABLE, stock int);
          ALTER TABLE ranks REPLICA IDENTITY FULL; INSERT INTO ranks VALUES (1, 1), (2, 2), (3, 3);
          CREATE TYPE mood AS ENUM ('sad'); CREATE TYPE size AS ENUM ('small');
          CREATE TABLE people (
            id int PRIMARY KEY, moods mood[], size size, age int, nick text, fax text, score int)
          """);
      try (RunningPipeline run = shop.start()) {
        shop.awaitCopy(run, "swapped", "ranks");
        shop.database.execute("UPDATE ranks SET id = id + 1");
        shop.awaitCopy(run, "ranks");
        assertThat(shop.truncated).isEmpty();

        shop.database.execute(
            SWAP
                + """
                ALTER TYPE mood RENAME VALUE 'sad' TO 'secret'; ALTER TYPE size ADD VALUE 'large';
                ALTER TABLE people ADD country text DEFAULT 'secret', ADD note text, DROP fax,
                  ALTER age TYPE bigint, ALTER score TYPE int USING score * 2;
                ALTER TABLE people RENAME nick TO handle
                """);
        shop.awaitCopy(run, "swapped");
        shop.database.execute("UPDATE set_aside SET stock = 0; UPDATE swapped SET stock = 7");
        shop.awaitCopy(run, "swapped");
        assertThat(shop.sink.rows("set_aside")).isEmpty();
        soon(run)
            .untilAsserted(
                () ->
                    assertThat(
                            String.join("\n", run.notices().stream().map(Notice::message).toList()))
                        .contains("moods of public.people is of an enum")
                        .contains("country of public.people was added with a default")
                        .contains("age of public.people was given another type")
                        .contains("score of public.people was altered")
                        .contains("handle of public.people was renamed")
                        .contains("A column of public.people was dropped")
                        .contains("public.swapped was replaced")
                        .doesNotContain("secret", "Column size", "Column note"));

        shop.database.execute("ALTER TABLE swapped RENAME TO gone");
        assertThatThrownBy(() -> run.completion().block(Duration.ofSeconds(90)))
            .isInstanceOf(SetupException.class)
            .hasMessageContaining("public.swapped was dropped, renamed");
      }
    }
  }

  @Test
  void aPartialChangeOfARowThatALaterSnapshotLacksIsNoDeadLetter() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.create("notes");
      shop.database.execute(
          """
          ALTER TABLE notes ADD body text, ALTER body SET STORAGE EXTERNAL;
          UPDATE notes SET body = repeat('x', 9000); CREATE PUBLICATION %1$s FOR TABLE items, notes
          """
              .formatted(shop.database.name()));
      shop.database.execute(
          "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
      shop.database.execute("UPDATE notes SET stock = 0; DELETE FROM notes WHERE id = 1");

      shop.catchUp(shop.source());
      shop.assertCopied("notes");
    }
  }

  @Test
  void aTableThatIsRewrittenBeforeTheSnapshotReachesItIsReadAgain() {
    try (var shop = new Shop(PostgresServer.shared(), 1)) {
      shop.create("later");
      // The snapshot of items waits until its sequence has been advanced.
      shop.database.execute(
          """
          CREATE SEQUENCE gate;
          CREATE FUNCTION waits() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
            WHILE NOT (SELECT is_called FROM gate) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN true;
          END $$
          """);
      var source =
          shop.source()
              .tables("items", "later")
              .property("snapshot.select.statement.overrides", "public.items")
              .property(
                  "snapshot.select.statement.overrides.public.items",
                  "SELECT * FROM items WHERE waits()");
      try (RunningPipeline run = Shop.pipeline(source.build()).to(shop.sink).start()) {
        soon(run)
            .until(
                () ->
                    !shop.database
                        .query(
                            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()")
                        .isEmpty());
        shop.database.execute("ALTER TABLE later ALTER stock TYPE bigint");
        shop.database.execute("SELECT nextval('gate')");

        shop.awaitCopy(run, "items", "later");
      }
    }
  }

  @Test
  void aPipelineThatTakesNoSnapshotsEmptiesNoCopy() {
    try (var shop = new Shop(PostgresServer.shared(), 0)) {
      shop.create("swapped");
      var source = shop.source().property("snapshot.mode", "no_data");
      shop.catchUp(source);
      shop.database.execute("INSERT INTO swapped VALUES (4, 4);" + SWAP);

      shop.catchUp(source);

      assertThat(shop.sink.rows("swapped")).containsOnlyKeys("4");
    }
  }

  @Test
  void whatWasLostBeforeAStopIsReadAgainAfterItsCure() {
    try (var shop = new Shop(PostgresServer.shared(), 0)) {
      shop.create("users");
      shop.catchUp(shop.source().tables("users"));
      shop.database.execute(
          """
          ALTER TABLE users ALTER stock SET NOT NULL; CREATE UNIQUE INDEX by_stock ON users (stock);
          ALTER TABLE users REPLICA IDENTITY USING INDEX by_stock; UPDATE users SET id = 9 WHERE id = 1
          """);

      shop.assertStops(shop.source().tables("users"))
          .hasMessageContaining("ALTER TABLE public.users REPLICA IDENTITY FULL");
      shop.database.execute("ALTER TABLE public.users REPLICA IDENTITY FULL");
      shop.catchUp(shop.source().tables("users"));

      shop.assertCopied("users");
    }
  }
}
