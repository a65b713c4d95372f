package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.insert;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.sink.Outcome;
import io.cdcsink.testkit.TestChange;
import io.cdcsink.testkit.server.PostgresDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A value that is sent to a column of a type, and the text that should come of it. */
record Case(String type, Object sent, String expected) {

  /** Each value is stored as expected, and a comparison agrees. */
  static void assertStored(PostgresDatabase db, PostgresSink.Builder builder, List<Case> cases) {
    createTable(db, cases);
    TestChange change = insert("t", 1);
    for (int i = 0; i < cases.size(); i++) {
      change = change.with("c" + i, cases.get(i).sent());
    }

    assertThat(DatabaseTest.write(builder.build(), List.of(change)))
        .containsExactly(Outcome.applied());

    String cells =
        IntStream.range(0, cases.size()).mapToObj(i -> "c" + i + "::text").collect(joining(", "));
    assertThat(db.query("SELECT unnest(ARRAY[" + cells + "]) AS cell FROM t"))
        .extracting(row -> row.text("cell"))
        .isEqualTo(cases.stream().map(Case::expected).toList());
    assertThat(DatabaseTest.read(builder.build(), change).differing()).isEmpty();
  }

  /** Each value fails alone, for good, with its column and the expected text in the reason. */
  static void assertRefused(PostgresDatabase db, PostgresSink.Builder builder, List<Case> cases) {
    createTable(db, cases);
    List<TestChange> changes = new ArrayList<>();
    for (Case one : cases) {
      changes.add(insert("t", changes.size()).with("c" + changes.size(), one.sent()));
    }
    changes.add(insert("t", -1));

    List<Outcome> outcomes = DatabaseTest.write(builder.build(), changes);

    for (int i = 0; i < cases.size(); i++) {
      assertThat(outcomes.get(i)).as("%s", cases.get(i)).isInstanceOf(Outcome.Failed.class);
      assertThat(((Outcome.Failed) outcomes.get(i)).cause())
          .isInstanceOf(BadChangeException.class)
          .hasMessageContainingAll("column c" + i + " ", cases.get(i).expected());
    }
    assertThatThrownBy(
            () -> DatabaseTest.read(builder.build(), changes.get(0).key(Row.of(Map.of("id", -1)))))
        .isInstanceOf(BadChangeException.class);
    assertThat(db.query("SELECT id FROM t")).containsExactly(Row.of(Map.of("id", -1)));
  }

  private static void createTable(PostgresDatabase db, List<Case> cases) {
    db.execute(
        IntStream.range(0, cases.size())
            .mapToObj(i -> "c" + i + " " + cases.get(i).type())
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")));
  }
}
