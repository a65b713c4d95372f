package io.cdcsink.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.Run;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Environment;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Source;
import io.cdcsink.source.SourceReader;
import io.cdcsink.status.Health;
import io.cdcsink.status.Outage;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

class HealthTest {
  private final MemorySource records = MemorySource.unbounded();
  private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
  private volatile boolean sourceIsDown;
  private volatile long skippedMillis;

  @Test
  void whileTheSourceIsDownLagIsUnknownAndAfterwardsTheOutageHasALength() {
    records.add(TestChange.insert("orders", 1));
    try (RunningPipeline run =
        CdcPipeline.from(new Unreliable()).metrics(metrics).to(MemorySink.named("a")).start()) {
      await().until(() -> run.sinks().get("a").isLagKnown() && lag() == 0);

      sourceIsDown = true;

      await().until(() -> run.health().state() == Health.State.DOWN);
      assertThat(run.health().isLive()).isTrue();
      assertThat(run.health().isReady()).isFalse();
      assertThat(run.sinks().get("a").isLagKnown()).isFalse();
      assertThat(lag()).isNaN();
      assertThat(metrics.get("cdcsink.dependency.up").tag("dependency", "source").gauge().value())
          .isZero();
      Outage lasting = run.outages().get(0);
      assertThat(lasting.until()).isNull();

      sourceIsDown = false;

      await().until(() -> run.outages().get(0).until() != null && lag() == 0);
      assertThat(run.outages().get(0).since()).isEqualTo(lasting.since());
    }
  }

  private double lag() {
    return metrics.get("cdcsink.lag.records").gauge().value();
  }

  @Test
  void aThreadThatHangsForAMinuteIsNotLive() {
    records.add(TestChange.insert("orders", 1));
    Scheduler thread = Schedulers.newSingle("hangs");
    Plan plan = Plan.of(CdcPipeline.from(records).to(MemorySink.named("a")));
    var environment =
        new Environment(new SkippingClock(thread), Schedulers.parallel(), new SplittableRandom(1));
    Run run = Run.start(plan, environment);
    var hangs = new CompletableFuture<Boolean>();
    var released = new CompletableFuture<Boolean>();
    try {
      await().until(() -> run.health().isUp());
      thread.schedule(
          () -> {
            hangs.complete(true);
            released.join();
          });
      hangs.join();
      skippedMillis = 61_000;

      assertThat(run.health().state()).isEqualTo(Health.State.DOWN);
      assertThat(run.health().isLive()).isFalse();

      released.complete(true);

      await().until(() -> run.health().isUp());
    } finally {
      released.complete(true);
      run.stop();
      run.completion().block();
      thread.dispose();
    }
  }

  private final class SkippingClock implements Scheduler {
    private final Scheduler thread;

    SkippingClock(Scheduler thread) {
      this.thread = thread;
    }

    @Override
    public long now(TimeUnit unit) {
      return unit.convert(Duration.ofMillis(System.currentTimeMillis() + skippedMillis));
    }

    @Override
    public Disposable schedule(Runnable task) {
      return thread.schedule(task);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      return thread.schedule(task, delay, unit);
    }

    @Override
    public Worker createWorker() {
      return thread.createWorker();
    }
  }

  /** Gives one answer of the records, and then empty answers or failures. */
  private final class Unreliable implements Source {
    @Override
    public boolean isResumable() {
      return false;
    }

    @Override
    public boolean keepsCheckpoints() {
      return false;
    }

    @Override
    public SourceReader open(Assignments assignments) {
      SourceReader reader = records.open(assignments);
      return new SourceReader() {
        private volatile boolean hasRead;

        @Override
        public Mono<List<Page>> read(Set<String> paused) {
          if (!hasRead) {
            return reader.read(paused).doOnNext(pages -> hasRead = !pages.isEmpty());
          }
          return sourceIsDown
              ? Mono.error(new UnavailableException("it is down"))
              : Mono.delay(Duration.ofMillis(20)).thenReturn(List.of());
        }
      };
    }
  }
}
