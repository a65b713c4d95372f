package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What a sink that keeps a copy must do. Each delivery is a new run of a new sink, with no
 * checkpoint and no dedupe, so only a guard in the destination can pass.
 */
public abstract class SinkContract {
  private String table = "";

  /** A new sink with default targets, which shares no memory with earlier ones. */
  protected abstract Sink newSink();

  /**
   * Gets the destination ready for a table, if it needs that. The columns are {@code id} (bigint,
   * the key), {@code name} and {@code body} (text), and {@code amount} (decimal).
   */
  protected void createTable(String table) {}

  /** The table's rows by id, read through another client than the sink's. */
  protected abstract Map<String, Row> readBack(String table);

  /** Removes the table's rows behind the sink's back, and leaves whatever else it keeps. */
  protected abstract void emptyTable(String table);

  /**
   * Loses the table as an accident would, such as a deleted index or a flushed server. Only a sink
   * that has {@link Sink#marks()} is asked to notice. Default: {@link #emptyTable}.
   */
  protected void loseTable(String table) {
    emptyTable(table);
  }

  @BeforeEach
  protected final void useNewTable() {
    table = "contract_" + UUID.randomUUID().toString().substring(0, 8);
    createTable(table);
  }

  @Test
  public void insertsUpdatesAndDeletes() {
    deliver(named(1, "a", 1), named(2, "b", 2), named(3, "c", 3));
    deliver(named(1, "a2", 4), delete(table, 2).at(5));

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "3", "c"));
  }

  @Test
  public void refusesALowerVersion() {
    deliver(named(1, "new", 141));
    SinkSummary late = deliver(named(1, "old", 133));

    assertThat(column("name")).isEqualTo(Map.of("1", "new"));
    assertThat(late.stale()).isOne();
  }

  @Test
  public void refusesALowerDelete() {
    deliver(named(1, "new", 9));
    deliver(delete(table, 1).at(8));

    assertThat(column("name")).isEqualTo(Map.of("1", "new"));
  }

  @Test
  public void keepsADeletedRowDeleted() {
    deliver(named(1, "a", 7));
    deliver(delete(table, 1).at(9), delete(table, 2).at(9));
    deliver(named(1, "a", 8), named(2, "never seen before its delete", 8));

    assertThat(readBack(table)).isEmpty();
  }

  @Test
  public void acceptsARealInsertAfterADelete() {
    deliver(named(1, "first", 1));
    deliver(delete(table, 1).at(2));
    deliver(named(1, "second", 3));
    deliver(delete(table, 1).at(2));

    assertThat(column("name")).isEqualTo(Map.of("1", "second"));
  }

  @Test
  public void keepsTheOrderOfASetAndADeleteThatComeTogether() {
    deliver(named(2, "old", 1));
    deliver(named(1, "a", 2), delete(table, 1).at(3), delete(table, 2).at(4), named(2, "b", 5));

    assertThat(column("name")).isEqualTo(Map.of("2", "b"));
  }

  @Test
  public void comparesVersionsAsWholeNumbers() {
    long big = 1L << 53;
    deliver(
        named(1, "lower", 23),
        named(2, "lower", big),
        named(3, "higher", 123),
        named(4, "higher", big + 1));
    deliver(
        named(1, "higher", 123),
        named(2, "higher", big + 1),
        named(3, "lower", 23),
        named(4, "lower", big));

    assertThat(column("name").values()).hasSize(4).containsOnly("higher");
  }

  @Test
  public void judgesEachKeyByItself() {
    deliver(named(1, "a", 700));
    deliver(named(2, "b", 400), named(3, "c", 400));

    assertThat(column("name")).isEqualTo(Map.of("1", "a", "2", "b", "3", "c"));
  }

  @Test
  public void keepsEveryDigitAndCharacter() {
    String text = "q\"x 'y' \\ \n\t{}:; -- Zoë 🎉";
    var amount = new BigDecimal("12345678901234567890.123456789");
    deliver(named(9007199254740993L, text, 1).with("amount", amount).with("body", "b"));
    deliver(
        named(9007199254740993L, text, 2)
            .with("amount", amount)
            .with("body", TestChange.UNCHANGED));

    assertThat(column("name")).isEqualTo(Map.of("9007199254740993", text));
    assertThat(column("amount").values()).containsExactly(amount.toPlainString());
  }

  @Test
  public void clearsAColumnThatBecomesNull() {
    deliver(named(1, "a", 1).with("body", "text"));
    deliver(named(1, "a", 2).with("body", null));

    assertThat(column("body")).isEqualTo(Map.of("1", "null"));
  }

  @Test
  public void refillsAnEmptiedCopyFromTheSameLog() {
    TestChange[] log = {
      named(1, "a", 1), named(1, "a2", 2), named(2, "b", 3), delete(table, 2).at(4)
    };
    deliver(log);
    emptyTable(table);
    assertThat(readBack(table)).isEmpty();

    deliver(log);

    assertThat(column("name")).isEqualTo(Map.of("1", "a2"));
  }

  @Test
  public void keepsTheColumnsThatAPartialChangeLeavesAlone() {
    deliver(insert(table, 1).at(1).with("name", "a").with("body", "large"));
    deliver(
        named(1, "a2", 2).with("body", TestChange.UNCHANGED),
        insert(table, 2).at(3).with("name", "b").with("body", "large too"),
        named(2, "b2", 4).with("body", TestChange.UNCHANGED));

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "2", "b2"));
    assertThat(column("body")).isEqualTo(Map.of("1", "large", "2", "large too"));
  }

  @Test
  public void rejectsAPartialChangeWithNoRowToMergeInto() {
    var deadLetters = new MemoryDeadLetters();
    var source =
        MemorySource.of(named(1, "a", 2).with("body", TestChange.UNCHANGED), named(2, "b", 3));
    CdcPipeline.from(source).deadLetters(deadLetters).to(newSink()).run().block();
    assertThat(deadLetters.letters())
        .singleElement()
        .extracting(DeadLetter::reason)
        .asString()
        .contains("partial");
    assertThat(column("name")).isEqualTo(Map.of("2", "b"));

    deliver(named(1, "whole, and older than the rejected one", 1));

    assertThat(readBack(table)).containsKey("1");
  }

  @Test
  public void truncatesOnlyWhatIsOlder() {
    deliver(named(1, "older", 1), named(2, "newer", 6));
    deliver(truncate(table).at(5));
    deliver(
        named(1, "older", 1),
        named(3, "late", 4),
        named(4, "new", 7),
        truncate(table).at(5),
        truncate(table).at(2));
    deliver(named(5, "late", 4));

    assertThat(column("name")).isEqualTo(Map.of("2", "newer", "4", "new"));
  }

  @Test
  public void ordersAChangeAndATruncateOfOneVersionByArrival() {
    deliver(named(1, "before", 5), named(2, "before", 5));
    deliver(named(3, "before", 5), truncate(table).at(5), named(2, "after", 5));
    deliver(named(4, "after", 5));

    assertThat(column("name")).isEqualTo(Map.of("2", "after", "4", "after"));
  }

  /** The namesake lands on the same default target. Stopping the run is a right answer too. */
  @Test
  public void aTruncateSparesAnotherTablesRows() {
    deliver(named(1, "a", 1));

    CdcPipeline.from(MemorySource.of(truncate(table).schema("other").at(5)))
        .to(newSink())
        .run()
        .onErrorComplete(SetupException.class)
        .block();
    deliver(named(2, "b", 2));

    assertThat(column("name")).isEqualTo(Map.of("1", "a", "2", "b"));
  }

  @Test
  public void aTruncateDoesNotRefuseAnotherTablesChanges() {
    deliver(truncate(table).schema("other").at(5));
    deliver(named(1, "a", 1));

    assertThat(column("name")).isEqualTo(Map.of("1", "a"));
  }

  @Test
  public void stopsWhenTwoSchemesMeet() {
    deliver(named(1, "a", 5));
    Change other = named(1, "b", 9).toChange().toBuilder().version(Version.of("zz", 9)).build();
    var pipeline =
        CdcPipeline.from(MemorySource.of(named(1, "b", 9)))
            .format(Format.of(record -> List.of(other)))
            .to(newSink());

    assertThatThrownBy(() -> pipeline.run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("two schemes");
    assertThat(column("name")).isEqualTo(Map.of("1", "a"));
  }

  @Test
  public void stopsWhenTheLogStartsOverAndGoesOnInANewEpoch() {
    Instant restore = Instant.parse("2026-03-01T00:00:00Z");
    TestChange old = named(1, "old log", 900).sourceTime(restore.minusSeconds(3600));
    TestChange fresh = named(1, "new log", 5).sourceTime(restore.plusSeconds(1));
    deliver(old);
    assertThatThrownBy(() -> deliver(fresh))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("started over");

    CdcPipeline.from(MemorySource.of(fresh)).newEpochAt(restore).to(newSink()).run().block();
    CdcPipeline.from(MemorySource.of(old)).newEpochAt(restore).to(newSink()).run().block();

    assertThat(column("name")).isEqualTo(Map.of("1", "new log"));
  }

  @Test
  public void convergesWhenTwoWritersRaceInOppositeOrders() {
    var random = new Random(42);
    List<TestChange> log = new ArrayList<>();
    Map<String, String> expected = new TreeMap<>();
    for (int version = 1; version <= 400; version++) {
      int id = random.nextInt(25);
      boolean deleted = random.nextInt(4) == 0;
      log.add(deleted ? delete(table, id).at(version) : named(id, "v" + version, version));
      String name = deleted ? null : "v" + version;
      expected.compute(String.valueOf(id), (key, before) -> name);
    }
    List<TestChange> shuffled = new ArrayList<>(log);
    Collections.shuffle(shuffled, random);

    Mono.when(trickle(log), trickle(shuffled)).block();

    assertThat(column("name")).isEqualTo(expected);
  }

  @Test
  public void isRefilledAloneAfterALossDuringAStop() {
    assumeTrue(newSink().marks() != null, "The sink keeps no marks");
    var source = MemorySource.of(history());
    CdcPipeline.from(source).to(newSink(), MemorySink.named("other")).run().block();
    loseTable(table);

    RunSummary refill =
        CdcPipeline.from(source.add(named(4, "d", 7)))
            .to(newSink(), MemorySink.named("other"))
            .run()
            .block();

    assertThat(column("name")).isEqualTo(Map.of("1", "a2", "3", "c", "4", "d"));
    assertThat(column("body")).containsEntry("1", "large");
    assertThat(requireNonNull(refill).sink("other").read()).isOne();
    assertThat(requireNonNull(CdcPipeline.from(source).to(newSink()).run().block()).records())
        .as("a whole copy is not filled again")
        .isZero();
  }

  @Test
  public void isRefilledAfterALossWhileItRuns() {
    assumeTrue(newSink().marks() != null, "The sink keeps no marks");
    var source = MemorySource.unbounded().add(history());
    try (RunningPipeline running = CdcPipeline.from(source).dedupe().to(newSink()).start()) {
      Flux.interval(Duration.ofMillis(20))
          .filter(tick -> source.committed() == history().length)
          .blockFirst(Duration.ofMinutes(1));
      loseTable(table);
      source.add(named(4, "d", 7), named(1, "a3", 8).with("body", TestChange.UNCHANGED)).end();
      running.completion().block();
    }

    assertThat(column("name")).isEqualTo(Map.of("1", "a3", "3", "c", "4", "d"));
    assertThat(column("body")).containsEntry("1", "large");
  }

  private TestChange[] history() {
    return new TestChange[] {
      named(1, "a", 1).with("body", "large"),
      named(2, "b", 2),
      named(3, "c", 3),
      named(1, "a2", 4).with("body", TestChange.UNCHANGED),
      delete(table, 2).at(5)
    };
  }

  /** A small buffer and small batches, so that the writers interleave. */
  private Mono<RunSummary> trickle(List<TestChange> changes) {
    Flux<SourceRecord> records =
        Flux.fromIterable(changes).map(TestChange::toRecord).delayElements(Duration.ofMillis(1));
    return CdcPipeline.from(FluxSource.of(records))
        .delivery(Delivery.defaults().withBatch(10, 1 << 20).withBuffer(10, 1 << 20))
        .to(newSink())
        .run();
  }

  private TestChange named(long id, String name, long version) {
    return update(table, id).at(version).with("name", name);
  }

  private SinkSummary deliver(TestChange... changes) {
    Sink sink = newSink();
    return requireNonNull(CdcPipeline.from(MemorySource.of(changes)).to(sink).run().block())
        .sink(sink.name());
  }

  private Map<String, String> column(String name) {
    Map<String, String> values = new TreeMap<>();
    readBack(table).forEach((id, row) -> values.put(id, String.valueOf(row.text(name))));
    return values;
  }
}
