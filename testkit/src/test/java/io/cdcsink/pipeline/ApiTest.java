package io.cdcsink.pipeline;

import static io.cdcsink.pipeline.Pipelines.order;
import static io.cdcsink.pipeline.Pipelines.orders;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcsink.Branch;
import io.cdcsink.RunningPipeline;
import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Sink;
import io.cdcsink.status.Health;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

class ApiTest {
  private final MemorySink sink = MemorySink.create();
  private final List<Change> written = new CopyOnWriteArrayList<>();

  private void take(Batch batch) {
    written.addAll(batch.changes());
  }

  @Test
  void sinksAndBranchesMixAndComeAsAList() {
    MemorySink other = MemorySink.named("other");
    Pipelines.from(MemorySource.of(orders(2))).to(sink, Branch.to(other).dedupe()).run().block();
    List<Sink> list = List.of(Sink.blocking("listed", this::take));
    RunSummary summary = Pipelines.from(MemorySource.of(orders(3))).to(list).run().block();

    assertThat(sink.rows("orders")).hasSize(2).isEqualTo(other.rows("orders"));
    assertThat(written).hasSize(3);
    assertThat(summary.toString()).startsWith("RunSummary[").contains("listed=SinkSummary[read=3");
  }

  /** Each form of lambda sink that the first release's manual allowed. */
  @Test
  void theFirstReleasesLambdaSinksStillRun() {
    Consumer<Batch> consumer = this::take;
    Sink bare = batch -> Mono.fromRunnable(() -> take(batch)).thenReturn(batch.allApplied());
    Sink block =
        Sink.blocking(
            "block",
            batch -> {
              written.addAll(batch.upserts());
              written.removeAll(batch.deletes());
            });
    Pipelines.from(MemorySource.of(order(1, 1)))
        .dedupe()
        .to(
            bare,
            block,
            Sink.blocking("variable", consumer),
            Sink.blocking("reference", this::take),
            Sink.blocking("expression", batch -> written.addAll(batch.changes())),
            Sink.of("publisher", batch -> Mono.fromRunnable(() -> take(batch))))
        .run()
        .block();

    assertThat(written).hasSize(6);
  }

  @Test
  void failuresOfIoAreRetriedAsOutages() {
    Deque<Exception> failures =
        new ArrayDeque<>(
            List.of(
                new SQLException(),
                new IOException(),
                new TimeoutException(),
                new UncheckedIOException(new IOException()),
                new IllegalArgumentException(new IOException())));
    Sink flaky =
        Sink.blocking(
            "flaky",
            batch -> {
              if (!failures.isEmpty()) {
                throw failures.remove();
              }
              take(batch);
            });
    Pipelines.from(MemorySource.of(order(1, 1))).to(flaky).run().block();

    assertThat(failures).isEmpty();
    assertThat(written).hasSize(1);
  }

  @Test
  void aBugInASinkStopsTheRunAtItsChange() {
    for (RuntimeException bug :
        List.of(
            new NullPointerException("s3cret"),
            new ClassCastException(),
            new RuntimeException(new NumberFormatException()))) {
      MemorySource source = MemorySource.of(orders(3));
      Sink buggy =
          Sink.blocking(
              "buggy",
              batch -> {
                throw bug;
              });

      assertThatThrownBy(() -> Pipelines.from(source).to(buggy).run().block())
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("the sink threw java.lang.")
          .hasMessageNotContaining("s3cret");
      assertThat(source.committed()).isZero();
    }
  }

  @Test
  void aLambdaSinkCanGetEveryChangeWithItsPartitionAndOffset() {
    MemorySource source = MemorySource.of(order(1, 1), order(1, 2), order(1, 3));
    Pipelines.from(source)
        .map(change -> change.mapRows(row -> row.without("v")))
        .to(Sink.blockingEveryChange("all", this::take))
        .run()
        .block();

    assertThat(written).extracting(Change::offset).containsExactly(0L, 1L, 2L);
    assertThat(written).extracting(Change::partition).containsOnly("test.public.orders");
  }

  @Test
  void closeThrowsTheFailureThatNobodyHasBeenGiven() {
    RunningPipeline run =
        Pipelines.from(MemorySource.of(List.of(Pipelines.garbage()))).to(sink).start();
    await().until(() -> run.health().state() == Health.State.FAILED);

    assertThatThrownBy(run::close).isInstanceOf(SetupException.class);
    run.close();
  }

  @Test
  void aHealthyStartLogsOneLine() {
    PrintStream original = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      Pipelines.from(MemorySource.of(orders(3)))
          .name("healthy")
          .to(MemorySink.named("search"), MemorySink.named("cache"))
          .run()
          .block();
    } finally {
      System.setErr(original);
    }

    assertThat(log.toString(UTF_8))
        .containsOnlyOnce("Pipeline healthy is running. Partitions: 1. Sinks: search, cache");
  }

  @Test
  void caughtUpWaitsForEverySink() {
    MemorySource source = MemorySource.unbounded().add(orders(250));
    try (RunningPipeline run = Pipelines.from(source).to(Pipelines.down(sink)).start()) {
      CompletableFuture<Void> caughtUp = run.caughtUp().toFuture();
      await().until(() -> run.health().state() == Health.State.DOWN);
      assertThat(caughtUp).isNotDone();
      Pipelines.up(sink);
      caughtUp.join();

      assertThat(sink.rows("orders")).hasSize(250);
    }
  }

  @Test
  void pagesAreDecodedAndSinksAreCalledOnTheUsersScheduler() {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    Format format =
        (topic, state) -> {
          Decoder decoder = Formats.auto().decoder(topic, state);
          return record -> {
            threads.add("decode on " + Thread.currentThread().getName().split("-", 2)[0]);
            return decoder.decode(record);
          };
        };
    Sink noting =
        Sink.of(
            "noting",
            batch ->
                Mono.just(
                    threads.add("write on " + Thread.currentThread().getName().split("-", 2)[0])));
    Scheduler own = Schedulers.newParallel("own", 2, true);
    Pipelines.from(MemorySource.of(orders(300)))
        .format(format)
        .scheduler(own)
        .to(noting)
        .run()
        .block();
    own.dispose();

    assertThat(threads).containsExactlyInAnyOrder("decode on own", "write on own");
  }
}
