package io.cdcsink.internal.engine.runtime;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The one thread on which the engine decides, with its clock and its randomness. I/O starts here,
 * and its result comes back here.
 */
public final class Loop {
  private final Scheduler scheduler;
  private final Scheduler.Worker worker;
  private final Scheduler workers;
  private final RandomGenerator random;
  private final Consumer<Throwable> onCrash;
  private final Runnable afterEachTask;

  public Loop(Environment environment, Runnable afterEachTask, Consumer<Throwable> onCrash) {
    this.scheduler = environment.loop();
    this.worker = scheduler.createWorker();
    this.workers = environment.workers();
    this.random = environment.random();
    this.afterEachTask = afterEachTask;
    this.onCrash = onCrash;
  }

  public Instant now() {
    return Instant.ofEpochMilli(scheduler.now(TimeUnit.MILLISECONDS));
  }

  /** Where pages are decoded and batches are encoded. */
  public Scheduler workers() {
    return workers;
  }

  /** From any thread. */
  public String randomId() {
    synchronized (random) {
      return HexFormat.of().toHexDigits(random.nextLong());
    }
  }

  /** Queues a task, from any thread. Returns false if the run has ended. */
  public boolean post(Runnable task) {
    try {
      worker.schedule(guarded(task));
      return true;
    } catch (RejectedExecutionException ended) {
      return false;
    }
  }

  public Disposable after(Duration delay, Runnable task) {
    try {
      return worker.schedule(guarded(task), delay.toMillis(), TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException ended) {
      return () -> {};
    }
  }

  /** Runs a task after an exponential wait, cut at random so that many do not return at once. */
  public void afterBackoff(Delivery delivery, int failures, Runnable task) {
    double ceiling =
        Math.min(
            delivery.firstBackoff().toMillis() * Math.pow(2, failures - 1),
            (double) delivery.maxBackoff().toMillis());
    after(Duration.ofMillis((long) Math.ceil(ceiling * (1 - random.nextDouble() / 2))), task);
  }

  /** Starts I/O. The call's value (null if there is none) or its failure arrives on this thread. */
  public <T> Disposable call(
      Supplier<Mono<T>> io, Consumer<@Nullable T> onDone, Consumer<CdcException> onFailure) {
    return safely(io)
        .singleOptional()
        .subscribe(
            value -> post(() -> onDone.accept(value.orElse(null))),
            error -> post(() -> onFailure.accept(Failures.ofIo(error))));
  }

  /** The I/O, failing as an outage if it has not ended in time. */
  public <T> Mono<T> within(Duration limit, Supplier<Mono<T>> io) {
    return safely(io)
        .timeout(
            limit,
            Mono.error(
                () -> new UnavailableException("no answer within " + Failures.inWords(limit))),
            scheduler);
  }

  /**
   * Reactor would rethrow a missing class or a full heap instead of signalling it, and the call
   * would seem to get no answer.
   */
  public static <T> Mono<T> safely(Supplier<Mono<T>> io) {
    return Mono.create(
        reply -> {
          try {
            reply.onCancel(
                Mono.defer(io)
                    .singleOptional()
                    .contextWrite(reply.contextView())
                    .subscribe(value -> reply.success(value.orElse(null)), reply::error));
          } catch (LinkageError | VirtualMachineError e) {
            reply.error(Failures.ofIo(e));
          }
        });
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
        afterEachTask.run();
      } catch (Throwable e) {
        onCrash.accept(e);
      }
    };
  }

  public void dispose() {
    worker.dispose();
  }
}
