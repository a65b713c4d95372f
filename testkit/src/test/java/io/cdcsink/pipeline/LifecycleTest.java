package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.addsUp;
import static io.cdcsink.pipeline.Pipelines.awaitRetries;
import static io.cdcsink.pipeline.Pipelines.down;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.pipeline.Pipelines.up;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.RunningPipeline;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.FluxSource;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.Health;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class LifecycleTest {
  private final MemorySink sink = MemorySink.create();

  @Test
  void aCleanShutdownDrainsAndCommits() {
    MemorySource source = MemorySource.unbounded().add(orders(100));
    RunningPipeline run =
        Pipelines.from(source).checkpointInterval(Duration.ofHours(1)).to(down(sink)).start();
    await().until(() -> run.summary().records() == 100);

    run.stop();
    up(sink);

    assertThat(addsUp(run.completion().block(), "memory").applied()).isEqualTo(100);
    assertThat(source.committed()).isEqualTo(100);
  }

  @Test
  void aShutdownEndsWhenASinkHangsAndTheNextRunHasEverything() {
    MemorySource source = MemorySource.unbounded().add(orders(100));
    RunningPipeline run =
        Pipelines.from(source)
            .shutdownTimeout(Duration.ofMillis(50))
            .to(Sink.of("memory", batch -> Mono.never()))
            .start();
    await().until(() -> run.summary().records() == 100);

    run.close();
    assertThat(addsUp(run.summary(), "memory").unfinished()).isEqualTo(100);
    assertThat(source.committed()).isZero();

    Pipelines.from(source.end()).to(sink).run().block();
    assertThat(sink.rows("orders")).hasSize(100);
  }

  @Test
  void cancellingStopsTheRunAndLeavesNoThread() {
    MemorySource source = MemorySource.unbounded().add(order(1, 1));
    Disposable running =
        Pipelines.from(source)
            .name("cancelled")
            .checkpointInterval(Duration.ofHours(1))
            .to(sink)
            .run()
            .subscribe();
    await().until(() -> sink.rows("orders").size() == 1);

    running.dispose();

    await().until(() -> source.committed() == 1);
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().contains("cancelled")));
  }

  @Test
  void pausesAndResumes() {
    MemorySource source = MemorySource.unbounded().add(order(1, 1));
    try (RunningPipeline run = Pipelines.from(source).to(down(sink)).start()) {
      await().until(() -> run.summary().records() == 1);
      run.pause();
      source.add(order(2, 1));
      awaitRetries(sink);
      up(sink);
      await().until(() -> source.committed() >= 1 && run.lag().containsValue(1L));
      assertThat(run.summary().records()).isOne();
      assertThat(run.health().state()).isEqualTo(Health.State.PAUSED);

      run.resume();
      await().until(() -> source.committed() == 2);
      assertThat(run.lag()).containsValue(0L);
    }
  }

  @Test
  void aChangeBufferedWhenItsPartitionIsRevokedIsWrittenAfterItComesBack() {
    MemorySource source = MemorySource.unbounded().add(order(1, 1));
    try (RunningPipeline run = Pipelines.from(source).dedupe().to(down(sink)).start()) {
      await().until(() -> !sink.batches().isEmpty());
      source.rebalance();
      await().atMost(Duration.ofSeconds(30)).until(() -> run.summary().records() == 2);

      up(sink);
      source.end();
      assertThat(addsUp(run.completion().block(), "memory").applied()).isOne();
    }
    assertThat(source.committed()).isOne();
  }

  @Test
  void aSlowSinkHoldsOthersBackOnlyOnceItsBufferIsFullAndTheCheckpointWaitsForAll() {
    MemorySource source = MemorySource.of(orders(2000));
    MemorySink slow = down(MemorySink.named("slow"));
    try (RunningPipeline run =
        Pipelines.from(source)
            .to(Branch.to(sink), Branch.to(slow).delivery(Pipelines.QUICK.withBuffer(500, 1 << 20)))
            .start()) {
      await().until(() -> sink.rows("orders").size() >= 500);
      awaitRetries(slow);
      assertThat(sink.rows("orders")).hasSize(500);
      assertThat(source.committed()).isZero();

      up(slow);
      run.completion().block();
    }
    assertThat(slow.rows("orders")).hasSize(2000);
    assertThat(source.committed()).isEqualTo(2000);
  }

  @Test
  void aSinkAddedMidStreamStopsThePipeline() {
    MemorySource source = MemorySource.of(order(1, 1));
    Pipelines.from(source).to(sink).run().block();

    assertThatThrownBy(
            () -> Pipelines.from(source).to(sink, MemorySink.named("cache")).run().block())
        .hasMessageContainingAll(
            "[cache] would miss", "cdcsink backfill PIPELINE.yaml --sink cache");
  }

  @Test
  void aFluxIsReadWithBackpressureAndItsErrorComesAfterItsRecords() {
    var emitted = new AtomicInteger();
    Flux<SourceRecord> records =
        Flux.range(0, 2000)
            .map(id -> order(id, 1).toRecord())
            .doOnNext(record -> emitted.incrementAndGet())
            .concatWith(Mono.error(new IOException("s3cret")));
    try (RunningPipeline run =
        Pipelines.from(FluxSource.of(records))
            .delivery(Pipelines.QUICK.withBuffer(100, 1 << 20))
            .to(down(sink))
            .start()) {
      await().until(() -> sink.batches().size() > 20);
      assertThat(emitted).hasValueLessThan(400);
      up(sink);

      assertThatThrownBy(() -> run.completion().block())
          .hasMessageContaining("IOException")
          .hasMessageNotContaining("s3cret");
    }
    assertThat(sink.rows("orders")).hasSize(2000);
  }

  @Test
  void aStopDoesNotWaitOutASinkThatNeverOpens() {
    var closed = new AtomicBoolean();
    Sink hanging =
        new Sink() {
          @Override
          public Mono<List<Outcome>> write(Batch batch) {
            return Mono.never();
          }

          @Override
          public Mono<Void> open() {
            return Mono.never();
          }

          @Override
          public Mono<Void> close() {
            return Mono.fromRunnable(() -> closed.set(true));
          }
        };
    RunningPipeline run =
        Pipelines.from(MemorySource.unbounded()).shutdownTimeout(Duration.ZERO).to(hanging).start();

    run.stop();

    assertThat(run.completion().block().records())
        .as("it ends as asked, not by the opening's timeout")
        .isZero();
    assertThat(closed).isTrue();
  }
}
