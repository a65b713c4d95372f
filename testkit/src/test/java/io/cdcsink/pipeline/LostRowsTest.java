package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.testkit.TestChange.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FileSource;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class LostRowsTest {
  private final ForgetfulSink copy = new ForgetfulSink();
  private final AtomicInteger alerts = new AtomicInteger();

  private CdcPipeline pipeline(Source source) {
    Sink other = Sink.of("alerts", b -> Mono.just(alerts.addAndGet(b.changes().size())));
    return Pipelines.from(source).dedupe().to(copy, other);
  }

  private static void awaitCommitted(MemorySource source, int records) {
    await().atMost(Duration.ofSeconds(30)).until(() -> source.committed() == records);
  }

  static Stream<Named<Consumer<ForgetfulSink>>> totalLosses() {
    return Stream.of(
        Named.of("flushed", ForgetfulSink::flush),
        Named.of("truncated", ForgetfulSink::truncateByHand));
  }

  @ParameterizedTest
  @MethodSource("totalLosses")
  void aCopyEmptiedDuringAStopIsRefilledAlone(Consumer<ForgetfulSink> loss) {
    var source = MemorySource.of(orders(250));
    pipeline(source).run().block();
    loss.accept(copy);

    RunSummary summary = pipeline(source.add(order(250, 1))).run().block();

    assertThat(copy.rows()).hasSize(251);
    assertThat(alerts).hasValue(251);
    assertThat(Pipelines.addsUp(summary, "alerts").read()).isEqualTo(1);
    assertThat(source.committed()).isEqualTo(251);
  }

  @ParameterizedTest
  @MethodSource("totalLosses")
  void aPartialChangeAfterALossWaitsForItsRow(Consumer<ForgetfulSink> loss) {
    var source = MemorySource.unbounded().add(order(1, 1).with("body", "large"), order(2, 1));
    try (RunningPipeline running = pipeline(source).start()) {
      awaitCommitted(source, 2);
      loss.accept(copy);
      source.add(order(1, 2).with("body", UNCHANGED)).end();
      running.completion().block();

      assertThat(running.sinks().get("copy").lastError()).contains("lost rows");
    }
    assertThat(copy.rows()).hasSize(2);
    assertThat(copy.rows().get("1").toMap()).containsEntry("body", "large").containsEntry("v", 2L);
    assertThat(alerts).hasValue(3);
  }

  @Test
  void aLossThatWasSeenIsRefilledThoughLateMarksHideIt() {
    var source = MemorySource.unbounded().add(orders(10));
    try (RunningPipeline running = pipeline(source).start()) {
      awaitCommitted(source, 10);
      copy.flushWithLateMarks();
      source.add(order(10, 1)).end();
      running.completion().block();
    }
    assertThat(copy.rows()).hasSize(11);
  }

  @Test
  void aRestoredCopyIsReadAgainFromItsOwnMarkAndNoColumnStaysOld() {
    var source = MemorySource.unbounded().add(orders(100)).add(order(0, 2).with("body", "old"));
    try (RunningPipeline running = pipeline(source).start()) {
      awaitCommitted(source, 101);
      ForgetfulSink.Contents backup = copy.backup();
      source.add(order(0, 3).with("body", "new"), TestChange.delete("orders", 1).at(3));
      awaitCommitted(source, 103);
      copy.restore(backup);
      source.add(order(0, 4).with("body", UNCHANGED)).end();

      assertThat(running.completion().block().records()).isLessThan(110);
    }
    assertThat(copy.rows()).hasSize(99);
    assertThat(copy.rows().get("0").toMap()).containsEntry("body", "new").containsEntry("v", 4L);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aFlushJustBeforeAMarkIsWrittenIsNotHiddenByIt(int nthWrite) {
    var source = MemorySource.of(orders(5));
    pipeline(source).run().block();
    var writesLeft = new AtomicInteger(nthWrite);
    copy.beforeMarks =
        names -> {
          if (names.stream().anyMatch(name -> name.matches(".*/(claim|proof)"))
              && writesLeft.decrementAndGet() == 0) {
            copy.flush();
          }
        };

    pipeline(source.add(order(5, 1))).run().block();
    pipeline(source).run().block();

    assertThat(writesLeft).hasValueLessThanOrEqualTo(0);
    assertThat(copy.rows()).hasSize(6);
  }

  @Test
  void anIdlePipelineNoticesALoss() {
    var source = MemorySource.unbounded().add(orders(5));
    try (RunningPipeline running = pipeline(source).start()) {
      awaitCommitted(source, 5);
      copy.flush();

      await().atMost(Duration.ofSeconds(30)).until(() -> copy.rows().size() == 5);
      assertThat(running.summary().sink("alerts").read()).isEqualTo(5);
    }
  }

  @Test
  void writesThatARestartLostAfterTheLastMarkAreSentAgain() {
    var source = MemorySource.unbounded();
    try (RunningPipeline running =
        Pipelines.from(source.add(order(1, 1)))
            .checkpointInterval(Duration.ofHours(1))
            .dedupe()
            .to(copy)
            .start()) {
      await().until(() -> copy.written == 1);
      ForgetfulSink.Contents synced = copy.backup();
      source.add(order(2, 1));
      await().until(() -> copy.written == 2);
      copy.restore(synced);
      source.end();
      running.completion().block();
    }
    assertThat(copy.rows()).containsOnlyKeys("1", "2");
  }

  @Test
  void aRewrittenTableAndARowRemovedByHandAreNoLoss() {
    var source = MemorySource.of(orders(5));
    pipeline(source).run().block();
    copy.vacuum();
    assertThat(pipeline(source).run().block().records()).isZero();

    Stream.of("0", "1", "2", "3", "4").forEach(copy::deleteByHand);
    assertThat(pipeline(source.add(order(5, 1))).run().block().records()).isEqualTo(1);
  }

  @Test
  void aLookThatASwapCutsAcrossIsNoLoss() {
    var source = MemorySource.of(orders(5));
    pipeline(source).run().block();
    copy.swapsDuringNextLook = true;

    assertThat(pipeline(source.add(order(5, 1))).run().block().records()).isEqualTo(1);
    assertThat(copy.swapsDuringNextLook).isFalse();
    assertThat(pipeline(source).run().block().records()).isZero();
  }

  /** Two pages that share an offset, as a snapshot's do. A new reader begins it anew. */
  private static Source snapshot(Mono<Void> secondPageMayCome) {
    return assignments -> {
      var next = new AtomicInteger();
      Mono<List<Page>> start =
          assignments
              .assign(List.of(new Partition("slot", "", null)))
              .thenReturn(List.of(new Page("slot", List.of(), new Position(7, "reading"))));
      return paused ->
          switch (next.getAndIncrement()) {
            case 0 -> start;
            case 1 -> Mono.just(page(1, "reading"));
            case 2 -> secondPageMayCome.thenReturn(page(2, "done"));
            default -> Mono.empty();
          };
    };
  }

  private static List<Page> page(int id, String cursor) {
    return List.of(new Page("slot", List.of(order(id, 1).toRecord()), new Position(7, cursor)));
  }

  @Test
  void aRestartAmidRecordsThatShareAnOffsetHasThemSentAgain() {
    Sinks.Empty<Void> restarted = Sinks.empty();
    try (RunningPipeline running = Pipelines.from(snapshot(restarted.asMono())).to(copy).start()) {
      await()
          .until(
              () ->
                  copy.written == 1
                      && copy.backup().marks().values().stream()
                              .filter(m -> m.contains("node"))
                              .count()
                          == 2);
      ForgetfulSink.Contents synced = copy.backup();
      synced.rows().clear();
      synced.guards().clear();
      copy.restore(synced);
      restarted.tryEmitEmpty().orThrow();
      running.completion().block();
    }
    assertThat(copy.rows()).containsOnlyKeys("1", "2");
  }

  @Test
  void theCopyOfATableThatLeftTheSinkMayBeRemoved() {
    var source = MemorySource.of(orders(5));
    Pipelines.from(source).to(copy).run().block();
    copy.truncateByHand();

    RunSummary summary =
        Pipelines.from(source).to(Branch.to(copy).tables("orders_2?")).run().block();

    assertThat(summary.records()).isZero();
  }

  @Test
  void aCopyFilledWithoutMarksGainsThem() {
    var source = MemorySource.of(orders(5));
    Sink unmarked = Sink.of("copy", copy::write);
    Pipelines.from(source).to(unmarked).run().block();
    assertThat(Pipelines.from(source).to(copy).run().block().records()).isZero();

    copy.truncateByHand();
    Pipelines.from(source).to(copy).run().block();

    assertThat(copy.rows()).hasSize(5);
  }

  @Test
  void aSourceThatCannotBeReadAgainStopsAndNamesTheRefillAdvice() {
    Sinks.Many<SourceRecord> records = Sinks.many().unicast().onBackpressureBuffer();
    try (RunningPipeline running = pipeline(FluxSource.of(records.asFlux())).start()) {
      records.tryEmitNext(order(1, 1).toRecord()).orThrow();
      await().until(() -> copy.written == 1);
      copy.flush();
      records.tryEmitNext(order(2, 1).toRecord()).orThrow();

      assertThatThrownBy(() -> running.completion().block())
          .isInstanceOf(SetupException.class)
          .hasMessageContainingAll("Sink copy", "lost rows", "checkpoints reset", "accept");
    }
  }

  @Test
  void noCheckpointPassesWhatASinkThatIsDownHasNotMarked() {
    var source = MemorySource.unbounded().add(order(1, 1));
    var builder = Pipelines.from(source).filter(change -> change.key().id().equals("1"));
    try (RunningPipeline running = builder.to(copy, MemorySink.create()).start()) {
      awaitCommitted(source, 1);
      copy.down = true;
      source.add(order(2, 1));
      await().until(() -> !running.sinks().get("copy").isUp());
      running.stop();

      assertThat(running.completion().block().records()).isEqualTo(2);
    }
    assertThat(source.committed()).isEqualTo(1);
  }

  @Test
  void aRunWithNoLastingCheckpointLeavesNoMark(@TempDir Path folder) throws IOException {
    String line = new String(order(1, 1).toRecord().value(), StandardCharsets.UTF_8);
    Path file = Files.writeString(folder.resolve("log.jsonl"), line);

    Pipelines.from(FileSource.of(file)).key("orders", "id").to(copy).run().block();

    assertThat(copy.rows()).hasSize(1);
    assertThat(copy.backup().marks()).isEmpty();
  }
}
