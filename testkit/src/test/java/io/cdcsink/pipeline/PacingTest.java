package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.awaitRetries;
import static io.cdcsink.pipeline.Pipelines.down;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static io.cdcsink.pipeline.Pipelines.up;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.RunningPipeline;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class PacingTest {

  private static final Delivery SMALL =
      Pipelines.QUICK.withLanes(1).withBatch(200, 1 << 20).withBuffer(2_000, 64 << 20);

  private final MemorySink sink = down(MemorySink.create());

  @Test
  void distinctKeysAreReadOnlyAsFarAsTheNextBatch() {
    MemorySource source = MemorySource.of(orders(5_000));
    var written = new AtomicLong();
    var mostAhead = new AtomicLong();
    Sink slow =
        Sink.of(
            "slow",
            batch ->
                Mono.delay(Duration.ofMillis(5))
                    .doOnNext(
                        answered -> {
                          long ahead =
                              source.recordsRead() - written.getAndAdd(batch.changes().size());
                          mostAhead.accumulateAndGet(ahead, Math::max);
                        })
                    .then());

    Pipelines.from(source).delivery(SMALL).to(slow).run().block();

    assertThat(mostAhead.get()).isBetween(1L, 600L);
    assertThat(source.committed()).isEqualTo(5_000);
  }

  @Test
  void anOutageShowsAsAFullBuffer() {
    MemorySource source = MemorySource.of(orders(5_000));
    try (RunningPipeline run = Pipelines.from(source).delivery(SMALL).to(sink).start()) {
      await().until(() -> run.sinks().get(sink.name()).bufferUsage() >= 1);
      awaitRetries(sink);
      assertThat(source.recordsRead()).isLessThanOrEqualTo(2_400);
      up(sink);
      run.completion().block();
    }
    assertThat(sink.rows("orders")).hasSize(5_000);
  }

  @Test
  void aFastSinkRunsAheadByTheSlowOnesWholeBuffer() {
    MemorySink fast = MemorySink.named("fast");
    MemorySource source = MemorySource.of(orders(5_000));
    try (RunningPipeline run = Pipelines.from(source).delivery(SMALL).to(sink, fast).start()) {
      await().until(() -> fast.rows("orders").size() >= 2_000);
      awaitRetries(sink);
      assertThat(fast.rows("orders")).hasSize(2_000);
      up(sink);
      run.completion().block();
    }
    assertThat(sink.rows("orders")).hasSize(5_000);
  }

  @Test
  void replacedChangesLeaveTheirRoomToOthersButStillHaveALimit() {
    MemorySource source =
        MemorySource.of(
            IntStream.range(0, 20_000).mapToObj(v -> order(v % 10, v)).toArray(TestChange[]::new));
    Delivery limits = SMALL.withBuffer(2_000, 500_000);
    try (RunningPipeline run = Pipelines.from(source).delivery(limits).to(sink).start()) {
      await().until(source::recordsRead, read -> read > 4_000);
      awaitRetries(sink);
      assertThat(source.recordsRead()).isLessThan(11_000);
      assertThat(source.committed()).isZero();
      up(sink);
      run.completion().block();
    }
    assertThat(sink.rows("orders").get("9").get("v")).isEqualTo(19_999L);
  }
}
