package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.addsUp;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.pipeline.Pipelines.sent;
import static io.cdcsink.testkit.TestChange.delete;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class BatchingTest {
  private final MemorySink sink = MemorySink.create();

  @Test
  void countsEachFateInTheSummaryAndInMeters() {
    var registry = new SimpleMeterRegistry();
    MemorySource source =
        MemorySource.unbounded()
            .add(order(1, 5), order(1, 6), order(1, 6), order(1, 4), order(2, 1), order(9, 1))
            .add(List.of(Pipelines.garbage(), SourceRecord.of("heartbeat", null, "{\"ts_ms\":1}")))
            .end();

    RunSummary summary =
        Pipelines.from(source)
            .name("shop")
            .metrics(registry)
            .filter(change -> !change.key().id().equals("9"))
            .dedupe()
            .deadLetters(new MemoryDeadLetters())
            .to(sink)
            .run()
            .block();

    assertThat(counts(summary.sink("memory"))).containsExactly(7, 2, 1, 1, 1, 1, 1, 0);
    assertThat(List.of(summary.records(), summary.skipped())).containsExactly(8L, 1L);
    Map<String, Double> meters = new HashMap<>();
    registry
        .get("cdcsink.changes")
        .tags("pipeline", "shop", "sink", "memory")
        .counters()
        .forEach(c -> meters.merge(c.getId().getTag("outcome"), c.count(), Double::sum));
    assertThat(meters)
        .isEqualTo(
            Map.of(
                "applied",
                2.0,
                "superseded",
                1.0,
                "replayed",
                1.0,
                "stale",
                1.0,
                "filtered",
                1.0,
                "dead_lettered",
                1.0));
    assertThat(registry.get("cdcsink.changes.read").counter().count()).isEqualTo(7);
    assertThat(registry.get("cdcsink.records.read").counter().count()).isEqualTo(8);
    assertThat(registry.get("cdcsink.records.skipped").counter().count()).isEqualTo(1);
  }

  @Test
  void dedupeSparesTheSinkWhatItHasAcknowledged() {
    MemorySource source = MemorySource.unbounded().add(order(1, 141));
    try (RunningPipeline run = Pipelines.from(source).dedupe().to(sink).start()) {
      await().until(() -> source.committed() == 1);
      source.add(order(1, 141), order(1, 133)).end();

      assertThat(counts(run.completion().block().sink("memory")))
          .containsExactly(3, 1, 0, 1, 1, 0, 0, 0);
    }
    assertThat(sent(sink)).hasSize(1);
  }

  @Test
  void aSinkThatAppliesDeletesLastStillEndsRight() {
    Map<String, Row> copy = new ConcurrentHashMap<>();
    Sink grouping =
        Sink.blocking(
            "grouping",
            batch -> {
              batch.upserts().forEach(change -> copy.put(change.key().id(), change.after()));
              batch.deletes().forEach(change -> copy.remove(change.key().id()));
            });

    Pipelines.from(
            MemorySource.of(
                order(1, 1), delete("orders", 1).at(2), delete("orders", 2).at(3), order(2, 4)))
        .to(grouping)
        .run()
        .block();

    assertThat(copy).containsOnlyKeys("2");
  }

  @Test
  void lanesRunTogetherButNeverWithTheSameKey() {
    Set<String> inFlight = ConcurrentHashMap.newKeySet();
    var clashes = new AtomicInteger();
    var writes = new AtomicInteger();
    Sinks.Empty<Void> fourAtOnce = Sinks.empty();
    Sink slow =
        batch -> {
          batch.changes().stream()
              .filter(change -> !inFlight.add(change.key().id()))
              .forEach(change -> clashes.incrementAndGet());
          if (writes.incrementAndGet() == 4) {
            fourAtOnce.tryEmitEmpty().orThrow();
          }
          return fourAtOnce
              .asMono()
              .then(Mono.delay(Duration.ofMillis(1)))
              .doOnNext(
                  done -> batch.changes().forEach(change -> inFlight.remove(change.key().id())))
              .thenReturn(batch.allApplied());
        };
    var random = new Random(1);
    TestChange[] changes =
        IntStream.range(0, 3000)
            .mapToObj(v -> order(random.nextInt(50), v))
            .toArray(TestChange[]::new);

    RunSummary summary =
        Pipelines.from(MemorySource.of(changes))
            .delivery(Pipelines.QUICK.withLanes(4).withBatch(5, 1 << 20))
            .to(slow)
            .run()
            .block();

    assertThat(clashes).hasValue(0);
    assertThat(addsUp(summary, "sink").read()).isEqualTo(3000);
  }

  @Test
  void batchesKeepToTheirLimitsInRecordsAndBytes() {
    int recordBytes = order(10, 1).toRecord().size();
    MemorySink byBytes = MemorySink.named("bytes");

    Pipelines.from(MemorySource.of(orders(90)))
        .to(
            Branch.to(sink).delivery(Pipelines.QUICK.withBatch(7, 1 << 20)),
            Branch.to(byBytes).delivery(Pipelines.QUICK.withBatch(1000, 3L * recordBytes)))
        .run()
        .block();

    assertThat(sink.batches().stream().mapToInt(batch -> batch.changes().size()).max()).hasValue(7);
    assertThat(byBytes.batches().stream().mapToInt(batch -> batch.changes().size()).max())
        .hasValue(3);
  }

  @Test
  void aSinkThatWantsEveryChangeGetsThemAllInOrder() {
    List<Object> seen = new CopyOnWriteArrayList<>();
    Sink audit =
        new Sink() {
          @Override
          public Mono<List<Outcome>> write(Batch batch) {
            batch.changes().forEach(change -> seen.add(change.row().get("v")));
            return Mono.just(batch.allApplied());
          }

          @Override
          public boolean wantsEveryChange() {
            return true;
          }
        };

    Pipelines.from(MemorySource.of(order(1, 1), order(1, 3), order(1, 3), order(1, 2)))
        .dedupe()
        .to(audit)
        .run()
        .block();

    assertThat(seen).containsExactly(1L, 3L, 3L, 2L);
  }

  @Test
  void aMergedChangesDeadLetterHoldsAllItsRecords() {
    var deadLetters = new MemoryDeadLetters();
    sink.failing(change -> change.isPartial() ? new BadChangeException("no") : null);
    var source =
        MemorySource.of(
            order(1, 1),
            order(1, 2).with("body", "large").with("title", TestChange.UNCHANGED),
            order(1, 3).with("body", TestChange.UNCHANGED).with("title", TestChange.UNCHANGED));

    RunSummary summary = Pipelines.from(source).deadLetters(deadLetters).to(sink).run().block();

    DeadLetter letter = deadLetters.letters().get(0);
    assertThat(letter.records())
        .extracting(original -> original.record().offset())
        .containsExactly(1L, 2L);
    assertThat(letter.change().row().get("body")).isEqualTo("large");
    assertThat(addsUp(summary, "memory").deadLettered()).isOne();
  }

  @Test
  void aPartialChangeNeverMergesAcrossADelete() {
    var deadLetters = new MemoryDeadLetters();
    Pipelines.from(MemorySource.of(order(1, 1).with("body", "of the old row")))
        .to(sink)
        .run()
        .block();

    Pipelines.from(
            MemorySource.of(
                delete("orders", 1).at(2), order(1, 3).with("body", TestChange.UNCHANGED)))
        .deadLetters(deadLetters)
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("orders")).isEmpty();
    assertThat(deadLetters.letters()).hasSize(1);
  }

  @Test
  void aTruncateStopsASinkThatCannotApplyItUnlessFilteredOut() {
    TestChange[] changes = {order(1, 1), TestChange.truncate("orders").at(2), order(2, 3)};
    List<String> seen = new CopyOnWriteArrayList<>();
    Sink plain =
        Sink.blocking(
            "plain", batch -> batch.changes().forEach(change -> seen.add(change.key().id())));
    assertThatThrownBy(() -> Pipelines.from(MemorySource.of(changes)).to(plain).run().block())
        .hasMessageContaining("was truncated");
    assertThat(seen).containsExactly("1");

    Pipelines.from(MemorySource.of(changes))
        .filter(change -> change.operation() != Operation.TRUNCATE)
        .to(plain)
        .run()
        .block();

    assertThat(seen).contains("2");
  }

  @Test
  void eachBranchHasItsOwnStepsAndRecordsAreDecodedOnce() {
    var decoded = new AtomicInteger();
    Decoder debezium = Formats.debezium().decoder("", null);
    Format counting =
        Format.of(
            record -> {
              decoded.incrementAndGet();
              return debezium.decode(record);
            });
    MemorySink all = MemorySink.named("all");

    RunSummary summary =
        Pipelines.from(MemorySource.of(order(1, 1), TestChange.insert("users", 1)))
            .format(counting)
            .map(change -> change.mapRows(row -> row.with("shared", true)))
            .to(
                Branch.to(sink)
                    .tables("public.orders")
                    .map(change -> change.mapRows(row -> row.without("v"))),
                Branch.to(all))
            .run()
            .block();

    assertThat(decoded).hasValue(2);
    assertThat(sink.rows("orders").get("1").columns()).containsExactly("id", "shared");
    assertThat(all.rows("orders").get("1").columns()).containsExactly("id", "v", "shared");
    assertThat(addsUp(summary, "memory").filtered()).isOne();
    assertThat(addsUp(summary, "all").applied()).isEqualTo(2);
  }

  @Test
  void aMappingCannotAlterAChangesIdentity() {
    var pipeline =
        Pipelines.from(MemorySource.of(order(1, 1)))
            .map(change -> change.toBuilder().key(Key.ofText("x")).build())
            .to(sink);

    assertThatThrownBy(() -> pipeline.run().block())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("key or version");
  }

  private static long[] counts(SinkSummary s) {
    return new long[] {
      s.read(),
      s.applied(),
      s.superseded(),
      s.replayed(),
      s.stale(),
      s.filtered(),
      s.deadLettered(),
      s.unfinished()
    };
  }

  @Test
  void aSinksOwnDeliveryGivesWayToThePipelines() {
    MemorySink copy = MemorySink.create();
    Sink single =
        new Sink() {
          @Override
          public Delivery defaultDelivery() {
            return Delivery.defaults().withBatch(1, 1 << 20);
          }

          @Override
          public Mono<List<Outcome>> write(Batch batch) {
            return copy.write(batch);
          }
        };

    CdcPipeline.from(MemorySource.of(orders(20))).to(single).run().block();
    assertThat(copy.batches()).hasSize(20);

    CdcPipeline.from(MemorySource.of(orders(20)))
        .delivery(Delivery.defaults())
        .to(single)
        .run()
        .block();
    assertThat(copy.batches()).hasSizeLessThan(20 + 20);
  }
}
