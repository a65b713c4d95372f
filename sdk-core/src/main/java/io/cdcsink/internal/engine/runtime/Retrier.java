package io.cdcsink.internal.engine.runtime;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.sink.Delivery;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Repeats an I/O call through outages, with backoff, until the call succeeds or is disposed of. */
public final class Retrier {
  /** The limit for one call to a dead-letter queue or a schema registry. */
  public static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

  private final Loop loop;
  private final Outages outages;

  public Retrier(Loop loop, Outages outages) {
    this.loop = loop;
    this.outages = outages;
  }

  /** A wrong set-up is not retried, and goes to {@code onFatal}. Both callbacks run on the loop. */
  public <T> Disposable retry(
      String component,
      Supplier<Mono<T>> io,
      Consumer<@Nullable T> onDone,
      Consumer<CdcException> onFatal) {
    var attempts =
        new Runnable() {
          final Disposable.Swap call = Disposables.swap();
          private int failures;

          @Override
          public void run() {
            if (!call.isDisposed()) {
              call.replace(loop.call(io, this::succeeded, this::failed));
            }
          }

          private void succeeded(@Nullable T value) {
            outages.ended(component, Outages.WHOLE);
            onDone.accept(value);
          }

          private void failed(CdcException failure) {
            if (failure instanceof SetupException) {
              onFatal.accept(failure);
            } else {
              outages.began(component, Outages.WHOLE, failure);
              loop.afterBackoff(Delivery.defaults(), ++failures, this);
            }
          }
        };
    attempts.run();
    return attempts.call;
  }
}
