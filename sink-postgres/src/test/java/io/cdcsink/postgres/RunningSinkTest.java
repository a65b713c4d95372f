package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.TestChange;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Two owners that each remember the table, its floor and whether its keys have been new. */
class RunningSinkTest extends DatabaseTest {
  private static final int BATCH = 100;

  private final Sink ours = sink().build();
  private final Sink theirs = sink().build();

  @BeforeEach
  void startBothOwners() {
    // A table's first trigger changes its definition, so the table has a trigger from the start.
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, a text, b text);
        CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN PERFORM nextval(TG_ARGV[0]); RETURN NULL; END $$;
        CREATE TRIGGER unused BEFORE TRUNCATE ON t EXECUTE FUNCTION tick('none')
        """);
    for (Sink sink : List.of(ours, theirs)) {
      sink.open().block();
      send(sink, row(-1, 0), delete("t", -2).at(0)).join();
    }
  }

  @AfterEach
  void close() {
    Mono.when(ours.close(), theirs.close()).block();
  }

  @Test
  void aDeleteThatWaitedForAnotherOwnersInsertRemovesThatRow() throws SQLException {
    assertThat(behindTheirInsert(delete("t", 1).at(6))).containsExactly(Outcome.applied());
    assertThat(values("SELECT id FROM t")).containsExactly("-1");
  }

  @Test
  void aPartialChangeThatWaitedForAnotherOwnersInsertFindsThatRow() throws SQLException {
    behindTheirInsert(update("t", 1).at(6).with("a", "new").with("b", TestChange.UNCHANGED));

    assertThat(values("SELECT t FROM t WHERE id = 1")).containsExactly("(1,new,b)");
  }

  @Test
  void anOlderChangeThatWaitedForAnotherOwnersInsertIsStale() throws SQLException {
    assertThat(behindTheirInsert(row(1, 4))).singleElement().isInstanceOf(Outcome.Stale.class);
    assertThat(values("SELECT a FROM t WHERE id = 1")).containsExactly("5");
  }

  @Test
  void aWriteThatWaitedForAnotherOwnersTruncateIsRefusedByItsFloor() throws SQLException {
    stall("DELETE");
    try (var gate = db.connect();
        var statement = gate.createStatement()) {
      statement.execute("BEGIN; SELECT pg_advisory_xact_lock(1)");
      var truncated = theirs.truncate(truncate("t").at(5).toChange()).toFuture();
      awaitWaiters(1);
      var written = send(ours, row(1, 4), row(2, 6));
      awaitWaiters(2);
      statement.execute("COMMIT");
      truncated.join();

      assertThat(written.join().get(0)).isInstanceOf(Outcome.Stale.class);
    }
    assertThat(values("SELECT id FROM t")).containsExactly("2");
    assertThat(values("SELECT key FROM cdcsink.guards")).containsExactly("2");
  }

  @Test
  void aFloorThatHasBeenClearedRefusesNothing() {
    theirs.truncate(truncate("t").at(5).toChange()).block();
    assertThat(send(ours, row(1, 4)).join().get(0)).isInstanceOf(Outcome.Stale.class);

    theirs.copy().clearGuards(row(1, 4).toChange().table()).block();

    assertThat(send(ours, row(1, 4)).join()).containsExactly(Outcome.applied());
    assertThat(values("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void aColumnThatHasBeenNarrowedOrWidenedCountsAtOnce() {
    db.execute("ALTER TABLE t ALTER a TYPE varchar(1)");
    // By the remembered type this value would be sent, and the server would cut its spaces.
    assertThat(send(ours, row(1, 1).with("a", "x  ")).join().get(0)).asString().contains("cut");

    db.execute("ALTER TABLE t ALTER a TYPE text");
    assertThat(send(ours, row(1, 1).with("a", "x  ")).join()).containsExactly(Outcome.applied());
  }

  @Test
  void aFirstLoadUsesPlainInsertsAndStillHonoursGuards() {
    countUpserts();
    send(theirs, row(3 * BATCH, 9), delete("t", 3 * BATCH + 1).at(9)).join();
    IntStream.range(0, 3).forEach(batch -> load(ours, batch));
    assertThat(value("SELECT last_value FROM upserts")).as("theirs, and our first").isEqualTo("2");

    assertThat(load(ours, 3)).filteredOn(Outcome.Stale.class::isInstance).hasSize(2);
    assertThat(values("SELECT a FROM t WHERE id IN (300, 301)")).containsExactly("9");
    assertThat(value("SELECT count(*) FROM t WHERE a = '1'")).isEqualTo("398");
  }

  @Test
  void rowsThatHaveNoGuardsCostFewFailedInserts() {
    db.execute("INSERT INTO t SELECT generate_series(0, 1999)");
    countUpserts();
    db.execute(
        "CREATE SEQUENCE tries; CREATE TRIGGER tries BEFORE INSERT ON t EXECUTE FUNCTION tick('tries')");

    IntStream.range(0, 20)
        .forEach(batch -> assertThat(load(ours, batch)).containsOnly(Outcome.applied()));

    assertThat(value("SELECT count(*) FROM t WHERE a = '1'")).isEqualTo("2000");
    assertThat(value("SELECT t.last_value - u.last_value FROM tries t, upserts u")).isEqualTo("4");
  }

  @Test
  void twoOwnersLoadTheSameKeysInAnyOrderAndTheNewerWins() {
    var random = new Random(1);
    for (int batch = 0; batch < 12; batch++) {
      List<TestChange> older = rows(batch, 1);
      List<TestChange> newer = rows(batch, 2);
      Collections.shuffle(older, random);
      Collections.shuffle(newer, random);
      load(ours, 100 + batch);
      load(theirs, 200 + batch);

      var first = send(ours, older.toArray(TestChange[]::new));
      assertThat(send(theirs, newer.toArray(TestChange[]::new)).join())
          .containsOnly(Outcome.applied());
      assertThat(first.join()).noneMatch(Outcome.Failed.class::isInstance);
    }
    assertThat(values("SELECT DISTINCT a FROM t WHERE id BETWEEN 0 AND 1199")).containsExactly("2");
  }

  @Test
  void textIsStoredAsItCameWhetherItIsCopiedOrConverted() {
    List<String> texts =
        List.of(
            "",
            "NULL",
            "null",
            " a, {b} ",
            "\"",
            "\\",
            "\\n",
            "\n\t",
            "é😀",
            "'; COMMIT; --",
            "$1",
            "\177");

    send(
            ours,
            IntStream.range(0, texts.size())
                .mapToObj(i -> row(i, 1).with("a", texts.get(i)))
                .toArray(TestChange[]::new))
        .join();

    assertThat(values("SELECT a FROM t WHERE id >= 0 ORDER BY id")).isEqualTo(texts);
  }

  /** Sends our change while the other owner's insert of key 1, at version 5, is not committed. */
  private List<Outcome> behindTheirInsert(TestChange change) throws SQLException {
    stall("INSERT");
    try (var gate = db.connect();
        var statement = gate.createStatement()) {
      statement.execute("BEGIN; SELECT pg_advisory_xact_lock(1)");
      var inserted = send(theirs, row(1, 5));
      awaitWaiters(1);
      var written = send(ours, change);
      awaitWaiters(2);
      statement.execute("COMMIT");
      inserted.join();
      return written.join();
    }
  }

  private static void stall(String operation) {
    db.execute(
        """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS
          $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;
        CREATE TRIGGER stall AFTER %s ON t EXECUTE FUNCTION stall()
        """
            .formatted(operation));
  }

  private static void awaitWaiters(int count) {
    String waiters =
        "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
    eventually().until(() -> value(waiters).equals(String.valueOf(count)));
  }

  /** An upsert fires a statement's update trigger, and a plain insert does not. */
  private static void countUpserts() {
    db.execute(
        """
        CREATE SEQUENCE upserts;
        CREATE TRIGGER upserts BEFORE UPDATE ON t EXECUTE FUNCTION tick('upserts')
        """);
  }

  private static TestChange row(int id, int version) {
    return insert("t", id).at(version).with("a", String.valueOf(version)).with("b", "b");
  }

  private static List<TestChange> rows(int batch, int version) {
    return new ArrayList<>(
        IntStream.range(0, BATCH).mapToObj(i -> row(batch * BATCH + i, version)).toList());
  }

  private static List<Outcome> load(Sink sink, int batch) {
    return send(sink, rows(batch, 1).toArray(TestChange[]::new)).join();
  }

  private static CompletableFuture<List<Outcome>> send(Sink sink, TestChange... changes) {
    return sink.write(new Batch(Stream.of(changes).map(TestChange::toChange).toList())).toFuture();
  }
}
