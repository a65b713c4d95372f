package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.runtime.Failures;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** A user's function from a change to a row, and how many calls may be open at once per batch. */
public record Lookup(Function<Change, Mono<Row>> function, int concurrency) {

  public Lookup {
    if (concurrency < 1) {
      throw new IllegalArgumentException("A look-up's concurrency must be at least 1");
    }
  }

  /** This look-up, with a function applied to each change and its answer. */
  public Lookup then(BiFunction<Change, Row, Row> next) {
    return new Lookup(
        change -> function.apply(change).map(row -> next.apply(change, row)), concurrency);
  }

  /** The row, or nothing, or a {@link CdcException}. */
  Mono<Row> call(Change change) {
    try {
      return function.apply(change).onErrorMap(Lookup::classify);
    } catch (CdcException e) {
      return Mono.error(e);
    } catch (RuntimeException e) {
      return Mono.error(
          new BadChangeException("a look-up threw " + e.getClass().getName(), e.getMessage()));
    }
  }

  private static CdcException classify(Throwable error) {
    if (error instanceof CdcException known) {
      return known;
    }
    String what = "a look-up failed with " + error.getClass().getName();
    // An outage keeps its cause, by which the engine also tells a full heap.
    boolean outage =
        Failures.causes(error)
            .anyMatch(
                cause -> Failures.isNetworkFailure(cause) || cause instanceof OutOfMemoryError);
    return outage
        ? new UnavailableException(what, error)
        : new RetryLaterException(what, error.getMessage());
  }
}
