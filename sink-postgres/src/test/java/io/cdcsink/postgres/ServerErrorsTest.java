package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Errors whose SQLSTATE alone would put the blame in the wrong place. */
class ServerErrorsTest extends DatabaseTest {
  private static void raise(String state, String message, String when) {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY);
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN RAISE '%s' USING ERRCODE = '%s'; END $$;
        CREATE TRIGGER fail BEFORE INSERT ON t FOR EACH %s EXECUTE FUNCTION fail()
        """
            .formatted(message, state, when));
  }

  @Test
  void aRowWithNoPartitionIsRetriedUntilThereIsOne() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)
        """);

    List<Outcome> outcomes = write(insert("t", 1), insert("t", 11));

    assertThat(outcomes.get(0)).isEqualTo(Outcome.applied());
    assertThat(((Outcome.Failed) outcomes.get(1)).cause())
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContainingAll("no partition", "table t");
  }

  @Test
  void anInternalErrorThatOneRowCausesEndsAsItsDeadLetter() {
    raise("XX000", "secret", "ROW WHEN (NEW.id = 2)");

    deliver(insert("t", 1), insert("t", 2), insert("t", 3));

    assertThat(values("TABLE t")).containsExactlyInAnyOrder("1", "3");
    assertThat(reasons()).singleElement().asString().contains("XX000").doesNotContain("secret");
  }

  @Test
  void anInternalErrorInAHandlerEndsAsADeadLetterToo() {
    raise("XX000", "secret", "ROW WHEN (NEW.id = 2)");

    deliver(
        PostgresHandlerSink.builder(db.url())
            .name("handler")
            .handler(
                (changes, transaction) ->
                    transaction
                        .createStatement("INSERT INTO t SELECT unnest($1)::int")
                        .bind(
                            0,
                            changes.stream()
                                .map(change -> change.key().id())
                                .toArray(String[]::new))
                        .execute())
            .build(),
        insert("t", 1),
        insert("t", 2));

    assertThat(values("TABLE t")).containsExactly("1");
    assertThat(reasons()).singleElement().asString().contains("XX000");
  }

  @Test
  void anInternalErrorThatNeedsNoRowIsAnOutage() {
    raise("XX000", "broken", "STATEMENT");

    assertThatThrownBy(() -> write(insert("t", 1))).isInstanceOf(UnavailableException.class);
  }

  @Test
  void wraparoundProtectionIsAnOutage() {
    raise("54000", "database is not accepting commands to avoid wraparound data loss", "ROW");

    assertThatThrownBy(() -> write(insert("t", 1)))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("wraparound");
  }

  @Test
  void aMistakeInATriggerStopsThePipeline() {
    raise("42703", "no such column", "ROW");

    assertThatThrownBy(() -> deliver(insert("t", 1), insert("t", 2)))
        .isInstanceOf(SetupException.class);
    assertThat(reasons()).isEmpty();
  }
}
