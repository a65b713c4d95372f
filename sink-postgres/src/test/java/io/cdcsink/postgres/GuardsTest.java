package io.cdcsink.postgres;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class GuardsTest extends DatabaseTest {
  @BeforeEach
  void createTables() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, name text); CREATE TABLE u (LIKE t INCLUDING ALL)");
  }

  @Test
  void anEqualVersionIsAppliedAndKeepsTheFirstSourceTime() {
    Instant first = Instant.parse("2026-01-01T00:00:00.123Z");
    TestChange change = update("t", 1).at(5).sourceTime(first);
    write(change.with("name", "first"));

    write(change.sourceTime(first.plusSeconds(9)).with("name", "corrected"));

    assertThat(values("SELECT name FROM t")).containsExactly("corrected");
    assertThat(write(update("t", 1).at(4)))
        .containsExactly(Outcome.stale(Guard.of(change.toChange())));
  }

  @Test
  void guardsOutliveATableThatIsRebuiltUnderItsName() {
    write(update("t", 1).at(9).with("name", "new"), delete("t", 2).at(9));
    db.execute("INSERT INTO u TABLE t; DROP TABLE t; ALTER TABLE u RENAME TO t");

    write(update("t", 1).at(8).with("name", "old"), update("t", 2).at(8));

    assertThat(values("SELECT name FROM t")).containsExactly("new");
  }

  @Test
  void aNewerFormatIsRefusedByName() {
    write(insert("t", 1));
    db.execute("UPDATE cdcsink.guards SET format = 2");

    assertThatThrownBy(() -> write(delete("t", 1).at(2)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("format 2");
    assertThatThrownBy(() -> deliver(truncate("t").at(2))).hasMessageContaining("newer format");
    assertThat(values("SELECT id FROM t")).hasSize(1);
  }

  @Test
  void writersOfTheSameKeysInOppositeOrdersBothFinishAtOnce() {
    Sink sink = sink().build();
    sink.open().block();
    for (int round = 0; round < 5; round++) {
      long at = round * 2L;
      List<Change> up =
          IntStream.range(0, 300)
              .mapToObj(id -> update("t", id).at(at).with("name", "low").toChange())
              .toList();
      List<Change> down =
          IntStream.range(0, 300)
              .mapToObj(id -> update("t", 299 - id).at(at + 1).with("name", "high").toChange())
              .toList();

      assertThat(
              Flux.merge(sink.write(new Batch(up)), sink.write(new Batch(down)))
                  .flatMapIterable(all -> all)
                  .collectList()
                  .block())
          .noneMatch(Outcome.Failed.class::isInstance);
      assertThat(values("SELECT DISTINCT name FROM t")).containsExactly("high");
    }
    sink.close().block();
  }

  @Test
  void aTruncateWaitsForAFormerOwnersWriteAndLeavesOthersRowsAlone() throws Exception {
    write(insert("t", 1).at(1));
    db.execute(
        """
        INSERT INTO t VALUES (100, 'not ours');
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS
          $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;
        CREATE TRIGGER stall AFTER INSERT ON t EXECUTE FUNCTION stall();
        """);
    String waiters =
        "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()";
    try (var gate = db.connect();
        var statement = gate.createStatement()) {
      statement.execute("BEGIN; SELECT pg_advisory_xact_lock(1)");
      RunningPipeline former =
          from(MemorySource.of(insert("t", 2).at(2))).to(sink().build()).start();
      eventually().until(() -> value(waiters).equals("1"));
      RunningPipeline current =
          from(MemorySource.of(truncate("t").at(3))).to(sink().build()).start();
      eventually().until(() -> value(waiters).equals("2"));
      statement.execute("COMMIT");
      Mono.when(former.completion(), current.completion()).block();
    }

    assertThat(values("SELECT id FROM t")).containsExactly("100");
  }

  @Test
  void aTruncateThatComesBeforeItsTableIsCreatedStillCounts() {
    Sink sink = sink().createTables().build();
    deliver(sink, truncate("Later").at(5));
    db.execute("CREATE TABLE \"Later\" (id int PRIMARY KEY)");

    deliver(sink, insert("Later", 1).at(4), insert("Later", 2).at(6));

    assertThat(values("TABLE \"Later\"")).containsExactly("2");
  }

  @Test
  void aTruncateKnowsItsTableInATrimmedEnvelope() {
    deliver(insert("t", 1));
    Version version = truncate("t").at(5).toChange().version();
    Change trimmed = Change.builder(Table.named("t"), Operation.TRUNCATE, version).build();

    CdcPipeline.from(MemorySource.of(truncate("t")))
        .format(Format.of(record -> List.of(trimmed)))
        .to(sink().build())
        .run()
        .block();

    assertThat(values("SELECT id FROM t")).isEmpty();
  }

  @Test
  void aTruncateOfASharedTargetStopsUntilTheUserSaysThatTheTableWasRenamed() {
    deliver(insert("t", 1));
    db.execute("UPDATE cdcsink.targets SET sources = sources || 'test.test.public.renamed'::text");
    deliver(sink().targetFor("renamed", "t").build(), insert("renamed", 2));
    Sink sink = sink().target("t").build();

    assertThatThrownBy(() -> deliver(sink, truncate("renamed").at(5)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("also has rows of test.test.public.t", "cdcsink.targets");
    assertThat(values("SELECT id FROM t")).hasSize(2);

    db.execute("UPDATE cdcsink.targets SET sources = '{}'");
    deliver(sink, truncate("renamed").at(5));
    assertThat(values("SELECT id FROM t")).isEmpty();
  }

  @Test
  void purgesOnlyOldTombstonesOfTablesWithARetention() {
    Sink forgetful = sink().tombstoneRetention(Duration.ofHours(1)).build();
    write(delete("u", 1));
    deliver(forgetful, delete("t", 2), delete("t", 3), insert("t", 4));
    db.execute(
        "UPDATE cdcsink.guards SET deleted_at = deleted_at - interval '2 hours' WHERE key <> '3'");

    forgetful.open().block();
    eventually().until(() -> !values("SELECT key FROM cdcsink.guards").contains("2"));
    forgetful.close().block();

    assertThat(values("SELECT key FROM cdcsink.guards")).containsExactlyInAnyOrder("1", "3", "4");
  }
}
