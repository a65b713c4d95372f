package io.cdcsink.testkit.internal;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Row;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code softDelete} must do in each destination. A row reads as "name body deleted-at". */
public abstract class SoftDeleteContract {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  protected String table = "";
  protected final MemoryDeadLetters deadLetters = new MemoryDeadLetters();

  /** A sink on the same destination as the earlier ones. */
  protected abstract Sink newSink();

  /** The columns are id, the texts name and body, and the time deleted_at. */
  protected void createTable() {}

  protected abstract Map<String, Row> readBack();

  /** How many random histories to try. */
  protected int seeds() {
    return 4;
  }

  @BeforeEach
  protected final void useNewTable() {
    table = "soft_" + UUID.randomUUID().toString().substring(0, 8);
    createTable();
  }

  @Test
  public void keepsTheLastValuesWhenTheInsertAndTheDeleteComeTogether() {
    deliver(row(1, "a", 1), row(1, "b", 2), deleted(1, 3), row(2, "c", 4));

    assertThat(rows()).isEqualTo(Map.of("1", "b body 3", "2", "c body -"));
  }

  @Test
  public void anOlderChangeLeavesADeletedRowAloneAndALaterInsertClearsTheTime() {
    deliver(row(1, "a", 1), row(1, "b", 2), deleted(1, 3));
    deliver(row(1, "a", 1));
    assertThat(rows()).isEqualTo(Map.of("1", "b body 3"));

    deliver(row(1, "c", 4));
    deliver(deleted(1, 3));
    assertThat(rows()).isEqualTo(Map.of("1", "c body -"));
  }

  @Test
  public void aDeleteOfARowThatTheCopyNeverHadLeavesOnlyATombstone() {
    deliver(row(2, "b", 1), deleted(1, 3));
    deliver(row(1, "older", 2), deleted(1, 3));

    assertThat(rows()).isEqualTo(Map.of("2", "b body -"));
    assertThat(deadLetters.letters()).isEmpty();
  }

  @Test
  public void aChangeOfKeyKeepsTheOldKeysRow() {
    deliver(
        row(1, "a", 1),
        at(update(table, 2), 2).before("id", 1).with("name", "b").with("body", "body"));

    assertThat(rows()).isEqualTo(Map.of("1", "a body 2", "2", "b body -"));
  }

  @Test
  public void aTruncateRemovesDeletedRowsToo() {
    deliver(row(1, "a", 1), deleted(1, 2), row(2, "b", 3), at(truncate(table), 4), row(3, "c", 5));
    deliver(row(1, "a", 1), deleted(1, 2));

    assertThat(rows()).isEqualTo(Map.of("3", "c body -"));
  }

  @Test
  public void theResultDependsOnNeitherBatchingNorDedupeNorReplays() {
    for (int seed = 0; seed < seeds(); seed++) {
      useNewTable();
      var random = new Random(seed);
      Map<String, String> expected = new TreeMap<>();
      List<TestChange> log = history(random, expected);

      // Each run begins at or before the place where the last one ended, as after a crash.
      for (int done = 0; done < log.size(); ) {
        int from = random.nextInt(done + 1);
        done = Math.min(log.size(), done + 1 + random.nextInt(log.size()));
        deliver(random, withDuplicates(log.subList(from, done), random));
      }
      deliver(random, log.subList(0, random.nextInt(log.size())));

      assertThat(rows()).as("seed %d", seed).isEqualTo(expected);
      assertThat(deadLetters.letters()).as("seed %d", seed).isEmpty();
    }
  }

  /** Inserts, whole and partial updates and deletes. Key 0 is only ever deleted. */
  private List<TestChange> history(Random random, Map<String, String> expected) {
    List<TestChange> log = new ArrayList<>(List.of(deleted(0, 1)));
    for (int version = 2; version < 50; version++) {
      int id = 1 + random.nextInt(6);
      String[] old = expected.getOrDefault("" + id, "").split(" ", -1);
      boolean isLive = old[old.length - 1].equals("-");
      int kind = isLive ? random.nextInt(3) : 0;
      String name = "n" + version;
      String body = kind == 0 ? "b" + version : old[1];
      log.add(
          kind == 2
              ? deleted(id, version)
              : at(isLive ? update(table, id) : insert(table, id), version)
                  .with("name", name)
                  .with("body", kind == 1 ? TestChange.UNCHANGED : body));
      expected.put(
          "" + id, kind == 2 ? old[0] + " " + body + " " + version : name + " " + body + " -");
    }
    return log;
  }

  private static List<TestChange> withDuplicates(List<TestChange> changes, Random random) {
    List<TestChange> sent = new ArrayList<>();
    for (TestChange change : changes) {
      sent.add(change);
      if (random.nextInt(4) == 0) {
        sent.add(sent.get(random.nextInt(sent.size())));
      }
    }
    return sent;
  }

  private void deliver(Random random, List<TestChange> changes) {
    Delivery delivery =
        Delivery.defaults()
            .withLanes(1 + random.nextInt(3))
            .withBatch(1 << random.nextInt(7), 1 << 20);
    Branch branch = branch().delivery(delivery);
    deliver(random.nextBoolean() ? branch.dedupe() : branch, changes.toArray(TestChange[]::new));
  }

  protected final Branch branch() {
    return Branch.to(newSink()).softDelete(table, "deleted_at");
  }

  protected final void deliver(TestChange... changes) {
    deliver(branch(), changes);
  }

  protected final void deliver(Branch branch, TestChange... changes) {
    CdcPipeline.from(MemorySource.of(changes)).deadLetters(deadLetters).to(branch).run().block();
  }

  protected final TestChange row(int id, String name, int version) {
    return at(insert(table, id), version).with("name", name).with("body", "body");
  }

  /** With the made-up old row of PostgreSQL's default replica identity. */
  protected final TestChange deleted(int id, int version) {
    return at(delete(table, id), version).with("name", "").with("body", null);
  }

  private static TestChange at(TestChange change, int version) {
    return change.at(version).sourceTime(START.plusSeconds(version));
  }

  protected final Map<String, String> rows() {
    Map<String, String> rows = new TreeMap<>();
    readBack()
        .forEach(
            (id, row) -> {
              String time = row.text("deleted_at");
              String version =
                  time == null
                      ? "-"
                      : "" + (OffsetDateTime.parse(time).toEpochSecond() - START.getEpochSecond());
              rows.put(id, row.text("name") + " " + row.text("body") + " " + version);
            });
    return rows;
  }

  /** For a destination that can be read back, which the sink needs in order to pass this. */
  public abstract static class WithCopy extends SoftDeleteContract {
    @Test
    public void aPartialInsertInheritsNothingFromADeletedRow() {
      deliver(row(1, "a", 1), deleted(1, 2), row(1, "moved", 3).with("body", TestChange.UNCHANGED));

      assertThat(rows()).isEmpty();
      assertThat(deadLetters.letters()).hasSize(1);
    }
  }
}
