package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A whole row clears the columns that the stream has carried and that the row lacks. */
class AbsentColumnsTest extends DatabaseTest {
  @BeforeEach
  void createTheTable() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, a text, b text DEFAULT 'default', n int NOT NULL DEFAULT 0,
          own text DEFAULT 'own')
        """);
  }

  @Test
  void aNewRowIsTheSameWhetherItsDeleteWasWrittenOrNot() {
    deliver(whole(1).at(1), whole(2).at(2));
    deliver(delete("t", 1).at(3));

    deliver(insert("t", 1).at(5).with("a", "new"), insert("t", 2).at(6).with("a", "new"));

    assertThat(rows()).containsExactly("(1,new,,0,own)", "(2,new,,0,own)");
  }

  @Test
  void theTargetsOwnColumnsAndWhatAPartialChangeLacksAreLeftAlone() {
    deliver(whole(1), whole(2));
    db.execute("UPDATE t SET own = 'mine'");

    deliver(update("t", 1).at(2), whole(2).at(2).with("a", "new").with("b", TestChange.UNCHANGED));

    assertThat(rows()).containsExactly("(1,,,0,mine)", "(2,new,b,5,mine)");
  }

  @Test
  void aPartialChangeThatATriggerSkipsHasFoundItsRow() {
    db.execute(
        "CREATE TRIGGER quiet BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");
    deliver(whole(1), whole(2));

    List<Outcome> outcomes =
        write(
            whole(1).at(2).with("b", TestChange.UNCHANGED),
            whole(2).at(2).with("a", "new").with("b", TestChange.UNCHANGED),
            whole(3).at(2).with("b", TestChange.UNCHANGED));

    assertThat(outcomes.subList(0, 2)).containsOnly(Outcome.applied());
    assertThat(((Outcome.Failed) outcomes.get(2)).cause()).isInstanceOf(MissingRowException.class);
    assertThat(rows()).containsExactly("(1,a,b,5,own)", "(2,new,b,5,own)");
  }

  @Test
  void aRowFromBeforeAColumnWasAddedKeepsTheColumnsDefault() {
    TestChange old = insert("t", 1).at(1).with("a", "a");
    deliver(old);
    deliver(whole(2).at(5));

    write(old, insert("t", 3).at(2).with("a", "a"));

    assertThat(rows())
        .containsExactly("(1,a,default,0,own)", "(2,a,b,5,own)", "(3,a,default,0,own)");
  }

  @Test
  void aRunningSinkKnowsWhatAnotherProcessHasCarried() {
    MemorySource source = MemorySource.unbounded().add(insert("t", 1));
    try (RunningPipeline running = from(source).to(sink().build()).start()) {
      eventually().until(() -> rows().size() == 1);
      write(whole(1).at(2));
      source.add(update("t", 1).at(3)).end();
      running.completion().block();
    }

    assertThat(rows()).containsExactly("(1,,,0,own)");
  }

  @Test
  void aComparisonSeesAValueThatShouldHaveGone() {
    deliver(whole(1));

    assertThat(read(sink().build(), update("t", 1).at(2).with("a", "a")).differing())
        .containsExactly("b");
  }

  @Test
  void aDroppedColumnsNameCanBeTakenByOneOfTheTargetsOwn() {
    deliver(whole(1));
    db.execute("ALTER TABLE t DROP b");
    deliver(update("t", 1).at(2));
    db.execute("ALTER TABLE t ADD b text; UPDATE t SET b = 'mine'");

    deliver(update("t", 1).at(3));

    assertThat(values("SELECT b FROM t")).containsExactly("mine");
  }

  private static TestChange whole(int id) {
    return insert("t", id).with("a", "a").with("b", "b").with("n", 5);
  }

  private static List<String> rows() {
    return values("SELECT t FROM t ORDER BY id");
  }
}
