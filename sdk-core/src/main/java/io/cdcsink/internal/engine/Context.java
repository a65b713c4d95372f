package io.cdcsink.internal.engine;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.migration.Notices;
import io.cdcsink.sink.Delivery;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * What the parts of one run share.
 *
 * @param fail stops the run with a cause, after draining what can be drained
 */
record Context(
    Plan plan,
    Loop loop,
    Outages outages,
    Notices notices,
    LargeWrites largeWrites,
    Consumer<CdcException> fail) {
  /** The limit for one call to a dead-letter queue or a registry. */
  static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

  /** The part of a component that stands for all of it. */
  static final int WHOLE = -1;

  /**
   * Does I/O until it succeeds or is disposed of, backing off through outages. A wrong set-up fails
   * the run.
   */
  <T> Disposable persist(String component, Supplier<Mono<T>> io, Consumer<@Nullable T> onDone) {
    Disposable.Swap call = Disposables.swap();
    attempt(component, io, onDone, 0, call);
    return call;
  }

  private <T> void attempt(
      String component,
      Supplier<Mono<T>> io,
      Consumer<@Nullable T> onDone,
      int failures,
      Disposable.Swap call) {
    if (call.isDisposed()) {
      return;
    }
    call.replace(
        loop.call(
            io,
            value -> {
              outages.ended(component, WHOLE);
              onDone.accept(value);
            },
            failure -> {
              if (failure instanceof SetupException) {
                fail.accept(failure);
                return;
              }
              outages.began(component, WHOLE, failure);
              loop.afterBackoff(
                  Delivery.defaults(),
                  failures + 1,
                  () -> attempt(component, io, onDone, failures + 1, call));
            }));
  }
}
