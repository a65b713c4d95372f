package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.UnavailableException;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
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
        Stream.iterate(error, Objects::nonNull, Throwable::getCause)
            .limit(10)
            .anyMatch(
                cause ->
                    cause instanceof IOException
                        || isTimeout(cause)
                        || cause instanceof OutOfMemoryError);
    return outage
        ? new UnavailableException(what, error)
        : new RetryLaterException(what, error.getMessage());
  }

  /**
   * Also by name, since those of Lettuce, R2DBC, JDBC and Netty share no supertype with the JDK's.
   */
  private static boolean isTimeout(Throwable error) {
    return error instanceof TimeoutException
        || error.getClass().getName().endsWith("TimeoutException");
  }
}
