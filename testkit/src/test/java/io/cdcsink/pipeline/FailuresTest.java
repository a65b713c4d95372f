package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.addsUp;
import static io.cdcsink.pipeline.Pipelines.down;
import static io.cdcsink.pipeline.Pipelines.garbage;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.pipeline.Pipelines.sent;
import static io.cdcsink.pipeline.Pipelines.up;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class FailuresTest {
  private final MemorySink sink = MemorySink.create();
  private final MemoryDeadLetters deadLetters = new MemoryDeadLetters();

  private static MemorySource goodGarbageGood() {
    return MemorySource.of(List.of(order(1, 1).toRecord(), garbage(), order(2, 1).toRecord()));
  }

  @Test
  void garbageIsOneDeadLetterAndItsNeighboursAreApplied() {
    MemorySource source = goodGarbageGood();

    Pipelines.from(source)
        .deadLetters(deadLetters)
        .to(sink, MemorySink.named("second"))
        .run()
        .block();

    assertThat(sink.rows("orders")).containsOnlyKeys("1", "2");
    assertThat(deadLetters.letters())
        .singleElement()
        .extracting(DeadLetter::reason)
        .asString()
        .contains("not valid JSON")
        .doesNotContain("s3cret");
    assertThat(source.committed()).isEqualTo(3);
  }

  @Test
  void aMissingKeyOrVersionOrAThrowingFunctionSaysWhy() {
    SourceRecord good = order(1, 1).toRecord();
    var noKey = new SourceRecord(good.topic(), 0, null, good.value(), List.of());
    var noVersion =
        SourceRecord.of(
            good.topic(),
            "{\"id\":1}",
            "{\"op\":\"c\",\"after\":{},\"source\":{\"table\":\"orders\"}}");
    var source =
        MemorySource.of(
            List.of(noKey, noVersion, order(2, 1).with("v", "s3cret").toRecord(), good));

    Pipelines.from(source)
        .filter(change -> Long.parseLong(change.row().text("v")) > 0)
        .deadLetters(deadLetters)
        .to(sink)
        .run()
        .block();

    assertThat(deadLetters.letters())
        .extracting(DeadLetter::reason)
        .satisfiesExactly(
            reason -> assertThat(reason).contains("no key"),
            reason -> assertThat(reason).contains("no version"),
            reason ->
                assertThat(reason)
                    .contains("NumberFormatException", "FailuresTest")
                    .doesNotContain("s3cret"));
    assertThat(sink.rows("orders")).containsOnlyKeys("1");
  }

  @Test
  void withNoQueueThePipelineStopsBeforeTheRecord() {
    MemorySource source = goodGarbageGood();

    assertThatThrownBy(() -> Pipelines.from(source).to(sink).run().block())
        .hasMessageContainingAll("Stopped before test.public.orders offset 1", "deadLetters");

    assertThat(sink.rows("orders")).containsOnlyKeys("1");
    assertThat(source.committed()).isOne();
  }

  @Test
  void withNoQueueNoCheckpointPassesARejectedChange() {
    MemorySource source = MemorySource.of(orders(300));
    sink.failing(
        change -> change.key().id().equals("150") ? new BadChangeException("too large") : null);
    RunningPipeline run = Pipelines.from(source).to(sink).start();

    assertThatThrownBy(() -> run.completion().block())
        .hasMessageContaining("offset 150, in sink memory: too large");

    assertThat(source.committed()).isBetween(100L, 150L);
    assertThat(addsUp(run.summary(), "memory").unfinished()).isOne();
    assertThat(run.health().state()).isEqualTo(Health.State.FAILED);
  }

  @Test
  void withTheQueueDownNoCommitPassesTheRecord() {
    MemorySource source = goodGarbageGood();
    deadLetters.goDown();
    var sends = new AtomicInteger();
    DeadLetterQueue counted =
        letters -> deadLetters.send(letters).doOnTerminate(sends::incrementAndGet);
    try (RunningPipeline run = Pipelines.from(source).deadLetters(counted).to(sink).start()) {
      await().until(() -> sink.rows("orders").size() == 2);
      int sent = sends.get();
      // Retries and commits share the engine's timer, so commits have fallen due between these
      // retries.
      await().until(() -> sends.get() >= sent + 2);
      assertThat(source.committed()).isLessThanOrEqualTo(1);
      assertThat(run.health().reason()).contains("dead-letter queue");

      deadLetters.comeBack();
      run.completion().block();
    }
    assertThat(source.committed()).isEqualTo(3);
  }

  @Test
  void aDeadLetteredChangeIsNotDroppedAsAReplayLater() {
    sink.failing(change -> new BadChangeException("not yet mapped"));
    MemorySource source = MemorySource.unbounded().add(order(1, 1));
    try (RunningPipeline run =
        Pipelines.from(source).dedupe().deadLetters(deadLetters).to(sink).start()) {
      await().until(() -> source.committed() == 1);
      up(sink);
      source.add(order(1, 1)).end();
      run.completion().block();
    }
    assertThat(sink.rows("orders")).containsOnlyKeys("1");
  }

  @Test
  void aFloodOfDeadLettersStopsThePipelineAndARaisedLimitLetsItGoOn() {
    MemorySource source = MemorySource.of(Collections.nCopies(50, garbage()));
    assertThatThrownBy(
            () ->
                Pipelines.from(source)
                    .deadLetters(deadLetters)
                    .deadLetterLimit(10, 1000)
                    .to(sink)
                    .run()
                    .block())
        .hasMessageContaining("flood");
    assertThat(source.committed()).isEqualTo(10);

    Pipelines.from(source)
        .deadLetters(deadLetters)
        .deadLetterLimit(100, 1000)
        .to(sink)
        .run()
        .block();

    assertThat(deadLetters.letters()).hasSize(50);
  }

  @Test
  void aTrickleOfDeadLettersIsNoFlood() {
    sink.failing(change -> change.key().id().endsWith("00") ? new BadChangeException("no") : null);

    Pipelines.from(MemorySource.of(orders(3000)))
        .delivery(Pipelines.QUICK.withLanes(1))
        .deadLetters(deadLetters)
        .deadLetterLimit(10, 500)
        .to(sink)
        .run()
        .block();

    assertThat(deadLetters.letters()).hasSize(29);
  }

  @Test
  void aBatchThatFailsWholeIsSplitUntilTheBadChangeIsFound() {
    Sink allOrNothing =
        batch ->
            batch.changes().stream().anyMatch(c -> c.key().id().equals("37"))
                ? Mono.error(new BadChangeException("bad"))
                : sink.write(batch);

    Pipelines.from(MemorySource.of(orders(100)))
        .deadLetters(deadLetters)
        .to(allOrNothing)
        .run()
        .block();

    assertThat(sink.rows("orders")).hasSize(99);
    assertThat(deadLetters.letters())
        .extracting(letter -> letter.change().key().id())
        .containsExactly("37");
  }

  @Test
  void anOutageBoundsMemoryAndEndsByItself() {
    MemorySource source = MemorySource.of(orders(2000));
    try (RunningPipeline run =
        Pipelines.from(source)
            .delivery(Pipelines.QUICK.withBuffer(200, 1 << 20).withAttempts(1))
            .deadLetters(deadLetters)
            .to(down(sink))
            .start()) {
      await().until(() -> sink.batches().size() > 20);
      assertThat(source.recordsRead()).isLessThanOrEqualTo(400);
      assertThat(run.health())
          .extracting(Health::state, Health::reason)
          .containsExactly(Health.State.DOWN, "sink memory is unavailable: it is down");
      assertThat(run.lag()).isEqualTo(Map.of("test.public.orders", 2000L));

      up(sink);
      run.completion().block();
    }
    assertThat(sink.rows("orders")).hasSize(2000);
    assertThat(deadLetters.letters()).isEmpty();
  }

  @Test
  void anOutageFillsTheQueueOnlyPastALimitThatTheUserSet() {
    Pipelines.from(MemorySource.of(orders(3)))
        .delivery(Pipelines.QUICK.withOutageLimit(Duration.ofMillis(30)))
        .deadLetters(deadLetters)
        .to(down(sink))
        .run()
        .block();

    assertThat(deadLetters.letters()).hasSize(3);
  }

  @Test
  void anUnknownErrorOrAHungWriteIsRetried() {
    var calls = new AtomicInteger();
    Sink flaky =
        batch ->
            switch (calls.incrementAndGet()) {
              case 1 -> throw new IllegalStateException();
              case 2 -> Mono.never();
              default -> sink.write(batch);
            };

    Pipelines.from(MemorySource.of(order(1, 1)))
        .delivery(Pipelines.QUICK.withWriteTimeout(Duration.ofMillis(200)))
        .to(flaky)
        .run()
        .block();

    assertThat(sink.rows("orders")).hasSize(1);
  }

  @Test
  void aChangeWithNoOutcomeIsNeverTakenAsApplied() {
    MemorySource source = MemorySource.of(order(1, 1));
    Sink silent = batch -> Mono.empty();

    assertThatThrownBy(() -> Pipelines.from(source).to(silent).run().block())
        .hasMessageContaining("one outcome for each change");
    assertThat(source.committed()).isZero();
  }

  @Test
  void aWrongSetUpStopsAtOnceEvenWithAQueue() {
    sink.failing(change -> new SetupException("no permission"));

    assertThatThrownBy(
            () ->
                Pipelines.from(MemorySource.of(orders(5)))
                    .deadLetters(deadLetters)
                    .to(sink)
                    .run()
                    .block())
        .hasMessageContaining("Sink memory: no permission");
    assertThat(deadLetters.letters()).isEmpty();
  }

  @Test
  void aChangeThatMaySucceedLaterHoldsOnlyItsKeyUntilItsAttemptsAreSpent() {
    sink.failing(
        change -> change.key().id().equals("0") ? new RetryLaterException("no parent") : null);

    Pipelines.from(MemorySource.of(orders(10)))
        .delivery(Pipelines.QUICK.withAttempts(4))
        .deadLetters(deadLetters)
        .to(sink)
        .run()
        .block();

    assertThat(sent(sink)).hasSize(9 + 4);
    assertThat(deadLetters.letters()).singleElement().extracting(DeadLetter::attempts).isEqualTo(4);
  }

  @Test
  void aChangeThatKeepsWaitingSaysWhy() {
    sink.failing(change -> new RetryLaterException("no parent"));
    CdcPipeline pipeline =
        Pipelines.from(MemorySource.unbounded().add(orders(1)))
            .delivery(Pipelines.QUICK.withAttempts(Integer.MAX_VALUE))
            .shutdownTimeout(Duration.ZERO)
            .to(sink);

    try (var run = pipeline.start()) {
      await()
          .untilAsserted(
              () ->
                  assertThat(run.sinks().values())
                      .singleElement()
                      .extracting(SinkStatus::lastError, STRING)
                      .contains("orders wait", "no parent"));
    }
  }

  @Test
  void waitingChildrenDoNotCrowdOutTheirParents() {
    MemorySource source = MemorySource.unbounded();
    IntStream.range(0, 1000).forEach(id -> source.add(TestChange.insert("items", id)));
    source.add(orders(1000)).end();
    Set<String> parents = ConcurrentHashMap.newKeySet();
    sink.failing(
        change -> {
          if (change.table().name().equals("orders")) {
            parents.add(change.key().id());
          }
          return parents.contains(change.key().id()) ? null : new RetryLaterException("no parent");
        });

    Pipelines.from(source)
        .delivery(Pipelines.QUICK.withBuffer(300, 1 << 20).withAttempts(1000))
        .to(sink)
        .run()
        .block();

    assertThat(sink.rows("items")).hasSize(1000);
  }

  @Test
  void aKeyWaitsForItsDeadLetterSoThatACrashCannotHideTheChange() {
    var queue = new MemoryDeadLetters();
    queue.goDown();
    MemorySink copy =
        MemorySink.create()
            .failing(change -> change.row().has("bad") ? new BadChangeException("no") : null);
    copy.write(new Batch(List.of(order(1, 1).toChange()))).block();
    MemorySource log =
        MemorySource.unbounded()
            .add(order(1, 2).with("bad", 1), order(1, 3).with("body", TestChange.UNCHANGED));
    CdcPipeline pipeline =
        Pipelines.from(log).deadLetters(queue).shutdownTimeout(Duration.ZERO).to(copy);
    try (var run = pipeline.start()) {
      await().until(() -> run.health().state() == Health.State.DOWN);
      log.add(order(2, 4));
      await().until(() -> copy.rows("orders").containsKey("2"));
    }
    queue.comeBack();
    log.end();

    pipeline.run().block();

    assertThat(queue.letters()).hasSize(1);
    assertThat(copy.rows("orders").get("1").get("v")).isEqualTo(3L);
  }

  @Test
  void aKeyAlsoWaitsForTheDeadLetterOfItsSinksMapping() {
    deadLetters.goDown();
    MemorySource log = MemorySource.of(order(1, 2).with("v", "bad"), order(1, 3), order(2, 4));
    Branch numbers = Branch.to(sink).filter(change -> (Long) change.row().get("v") > 0);
    try (var run =
        Pipelines.from(log)
            .delivery(Pipelines.QUICK.withLanes(1))
            .deadLetters(deadLetters)
            .to(numbers)
            .start()) {
      await().until(() -> sink.rows("orders").containsKey("2"));
      assertThat(sink.rows("orders")).containsOnlyKeys("2");
      deadLetters.comeBack();
      run.completion().block();
    }
    assertThat(sink.rows("orders")).containsOnlyKeys("1", "2");
  }
}
