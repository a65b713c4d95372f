package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConstraintsTest extends DatabaseTest {
  private static final String FAMILY =
      """
      CREATE TABLE parent (id int PRIMARY KEY);
      CREATE TABLE child (id int PRIMARY KEY, parent int CONSTRAINT has_parent REFERENCES parent %s);
      """;

  @ParameterizedTest
  @ValueSource(strings = {"", "DEFERRABLE"})
  void thousandsOfOrphansCostAFewTransactions(String deferrable) {
    db.execute(
        FAMILY.formatted(deferrable) + "INSERT INTO parent VALUES (0);" + countTransactions());
    List<TestChange> children =
        IntStream.range(0, 2000)
            .mapToObj(id -> insert("child", id).with("parent", id % 2 * 424242))
            .toList();

    List<Outcome> outcomes = write(sink().build(), children);

    assertThat(value("SELECT count(*) FROM child")).isEqualTo("1000");
    assertThat(outcomes)
        .filteredOn(Outcome.Failed.class::isInstance)
        .extracting(outcome -> ((Outcome.Failed) outcome).cause())
        .hasSize(1000)
        .allMatch(cause -> cause instanceof RetryLaterException)
        .allMatch(
            cause ->
                cause.getMessage().contains("has_parent")
                    && !cause.getMessage().contains("424242"));
    assertThat(value("SELECT last_value FROM tries")).isEqualTo("3");
  }

  @Test
  void parentsAndChildrenInOneBatchNeedNoRetry() {
    db.execute(FAMILY.formatted("") + countTransactions());

    write(insert("child", 1).with("parent", 1), insert("parent", 1));
    assertThat(value("SELECT count(*) FROM child")).isEqualTo("1");
    write(delete("parent", 1).at(2), delete("child", 1).at(2));

    assertThat(values("TABLE parent")).isEmpty();
    assertThat(value("SELECT last_value FROM tries")).isEqualTo("2");
  }

  @Test
  void aRowThatIsItsOwnParentAndItsChildrenAreWrittenBesideAnOrphan() {
    db.execute("CREATE TABLE tree (id int PRIMARY KEY, parent int NOT NULL REFERENCES tree)");

    List<Outcome> outcomes =
        write(
            insert("tree", 2).with("parent", 1),
            insert("tree", 1).with("parent", 1),
            insert("tree", 3).with("parent", 77));

    assertThat(outcomes)
        .extracting(outcome -> outcome.getClass().getSimpleName())
        .containsExactly("Applied", "Applied", "Failed");
  }

  @Test
  void aStaleOrphanIsStaleAndAChildThatMovesFreesItsParent() {
    db.execute(FAMILY.formatted(""));
    write(
        insert("parent", 1),
        insert("parent", 2),
        insert("child", 1).with("parent", 1),
        delete("child", 2).at(9));

    List<Outcome> outcomes =
        write(
            delete("parent", 1).at(2),
            update("child", 1).at(2).with("parent", 2),
            insert("child", 2).with("parent", 77),
            insert("child", 3).with("parent", 77));

    assertThat(outcomes)
        .extracting(outcome -> outcome.getClass().getSimpleName())
        .containsExactly("Applied", "Applied", "Stale", "Failed");
  }

  @Test
  void aTopicThatIsAheadWaitsForTheOtherInBothDirections() {
    db.execute(FAMILY.formatted(""));
    MemorySource source = MemorySource.unbounded();
    try (RunningPipeline running = from(source).delivery(PERSISTENT).to(sink().build()).start()) {
      IntStream.range(0, 500).forEach(id -> source.add(insert("child", id).with("parent", id)));
      source.add(insert("child", -1).with("parent", null));
      eventually().until(() -> value("SELECT count(*) FROM child").equals("1"));
      IntStream.range(0, 500).forEach(id -> source.add(insert("parent", id)));
      eventually().until(() -> value("SELECT count(*) FROM child").equals("501"));

      IntStream.range(0, 500).forEach(id -> source.add(delete("parent", id).at(2)));
      source.add(insert("parent", -1));
      eventually().until(() -> value("SELECT min(id) FROM parent").equals("-1"));
      IntStream.range(0, 500).forEach(id -> source.add(delete("child", id).at(2)));
      source.end();
      running.completion().block();
    }

    assertThat(values("SELECT id FROM parent UNION ALL SELECT id FROM child"))
        .containsExactly("-1", "-1");
    assertThat(reasons()).isEmpty();
  }

  @Test
  void aSwapIsDoneUnderADeferrableConstraintEvenInSeparateBatches() {
    swap("DEFERRABLE");

    assertThat(values("SELECT seat FROM t ORDER BY id")).containsExactly("b", "a");
    assertThat(reasons()).isEmpty();
  }

  @Test
  void aTrueDuplicateDoesNotSpoilASwap() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE DEFERRABLE)");
    db.execute("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4)");

    write(
        update("t", 1).with("seat", 2),
        update("t", 4).with("seat", 3),
        update("t", 2).with("seat", 1));

    assertThat(values("SELECT seat FROM t ORDER BY id")).containsExactly("2", "1", "3", "4");
  }

  @Test
  void aSwapUnderAnImmediateConstraintIsADeadLetterThatNamesIt() {
    swap("");

    assertThat(values("SELECT seat FROM t ORDER BY id")).containsExactly("a", "b");
    assertThat(reasons()).hasSize(2).allMatch(reason -> reason.contains("one_each"));
  }

  @Test
  void aRowThatSomeoneHasLockedWaitsAlone() throws Exception {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)");
    try (var other = db.connect();
        var statement = other.createStatement()) {
      statement.execute("BEGIN; SELECT FROM t FOR UPDATE");

      List<Outcome> outcomes = write(update("t", 1).with("n", 1), insert("t", 2).with("n", 2));

      assertThat(outcomes.get(0)).asString().contains("RetryLaterException", "holds a lock");
      assertThat(outcomes.get(1)).isEqualTo(Outcome.applied());
    }
  }

  @Test
  void aTruncateOfAReferencedTableSaysWhatIsInTheWay() {
    db.execute(FAMILY.formatted(""));
    write(insert("parent", 1), insert("child", 1).with("parent", 1));

    assertThatThrownBy(() -> deliver(truncate("parent").at(2)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("has_parent");
  }

  private void swap(String deferrable) {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, seat text CONSTRAINT one_each UNIQUE %s)"
            .formatted(deferrable));
    write(insert("t", 1).with("seat", "a"), insert("t", 2).with("seat", "b"));
    // The step through the third value is superseded before it is written.
    MemorySource source =
        MemorySource.of(
            update("t", 1).at(2).with("seat", "third"),
            update("t", 2).at(3).with("seat", "a"),
            update("t", 1).at(4).with("seat", "b"));
    from(source)
        .delivery(IMPATIENT.withLanes(1).withBatch(1, 1 << 20))
        .to(sink().build())
        .run()
        .block();
  }

  /** Counts the statements on table child, with a sequence since that survives a rollback. */
  private static String countTransactions() {
    return """
        CREATE SEQUENCE tries;
        CREATE FUNCTION tried() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN PERFORM nextval('tries'); RETURN NULL; END $$;
        CREATE TRIGGER tried BEFORE INSERT OR DELETE ON child EXECUTE FUNCTION tried();
        """;
  }
}
