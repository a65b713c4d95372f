package io.cdcsink.debezium.internal.engine;

import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Runs work that blocks on a thread where that is allowed. */
public final class BlockingCall {
  private BlockingCall() {}

  /** Cancelling interrupts the work, and Reactor would log the resulting failure as an error. */
  public static <T> Mono<T> of(Callable<@Nullable T> work) {
    return Mono.defer(
        () -> {
          var cancelled = new AtomicBoolean();
          return Mono.<T>fromCallable(
                  () -> {
                    try {
                      return work.call();
                    } catch (InterruptedException | RuntimeException e) {
                      if (cancelled.get()) {
                        return null;
                      }
                      throw e;
                    }
                  })
              .subscribeOn(Schedulers.boundedElastic())
              .doOnCancel(() -> cancelled.set(true));
        });
  }
}
