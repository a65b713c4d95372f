package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.down;
import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.up;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.testkit.MemoryDeadLetters;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class LanesTest {
  private static final int FEW_KEYS = 10;

  private final MemorySource source = MemorySource.unbounded();
  private final List<Batch> batches = new CopyOnWriteArrayList<>();
  private long version;

  @Test
  void aQuietStreamSharesOneLaneAndItsKeysStayThereWhileTheOthersSpreadOut() {
    var isShared = new AtomicBoolean();
    Sinks.Empty<Void> answer = Sinks.empty();
    try (RunningPipeline run =
        start(
            batch ->
                batch.changes().size() == FEW_KEYS && !isShared.getAndSet(true)
                    ? answer.asMono()
                    : Mono.empty())) {
      await()
          .until(
              () -> {
                if (source.committed() == version * FEW_KEYS) {
                  change(FEW_KEYS);
                }
                return isShared.get();
              });
      int sent = batches.size();

      change(200);
      await().until(() -> batches.size() > sent);

      assertThat(batches.get(sent).changes())
          .extracting(change -> Integer.parseInt(change.key().id()))
          .allMatch(id -> id >= FEW_KEYS);
      answer.tryEmitEmpty().orThrow();
      source.end();
      run.completion().block();
    }
    assertThat(batches.stream().flatMap(batch -> batch.changes().stream()).map(Change::row))
        .filteredOn(row -> row.get("v").equals(version))
        .hasSize(200);
  }

  @Test
  void aSlowSinkKeepsAllItsLanes() {
    try (RunningPipeline unused = start(batch -> Mono.delay(Duration.ofMillis(60)).then())) {
      while (version < 3) {
        change(FEW_KEYS);
        await().until(() -> source.committed() == version * FEW_KEYS);
      }
    }
    assertThat(batches).hasSize(6);
  }

  @Test
  void everyLanesOutageEndsThoughItsChangesBecameDeadLetters() {
    MemorySink sink = down(MemorySink.create());
    try (RunningPipeline run =
        Pipelines.from(source)
            .delivery(Pipelines.QUICK.withOutageLimit(Duration.ZERO))
            .deadLetters(new MemoryDeadLetters())
            .to(sink)
            .start()) {
      change(FEW_KEYS);
      await().until(() -> source.committed() == FEW_KEYS);
      assertThat(run.health().isUp()).isFalse();
      up(sink);

      // One key at a time, so that the first lane is quick before the other gets a change.
      for (int id = 2 * FEW_KEYS; id > 0; id--) {
        long sent = source.committed() + 1;
        source.add(order(id, 2));
        await().pollInterval(Duration.ofMillis(5)).until(() -> source.committed() == sent);
      }

      assertThat(run.health().isUp()).isTrue();
    }
  }

  private RunningPipeline start(Function<Batch, Mono<Void>> write) {
    Sink sink =
        Sink.of(
            "sink",
            batch -> {
              batches.add(batch);
              return write.apply(batch);
            });
    return Pipelines.from(source).to(sink).start();
  }

  private void change(int keys) {
    version++;
    source.add(
        IntStream.range(0, keys).mapToObj(id -> order(id, version)).toArray(TestChange[]::new));
  }
}
