package io.cdcsink.testkit.contract;

import static io.cdcsink.testkit.TestChange.delete;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The contract's cases on changes that come late, twice or from two writers. */
abstract class VersionCases extends RowCases {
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

  /** A small buffer and small batches, so that the writers interleave. */
  private Mono<RunSummary> trickle(List<TestChange> changes) {
    Flux<SourceRecord> records =
        Flux.fromIterable(changes).map(TestChange::toRecord).delayElements(Duration.ofMillis(1));
    return CdcPipeline.from(FluxSource.of(records))
        .delivery(Delivery.defaults().withBatch(10, 1 << 20).withBuffer(10, 1 << 20))
        .to(newSink())
        .run();
  }
}
