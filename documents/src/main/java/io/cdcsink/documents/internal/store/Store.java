package io.cdcsink.documents.internal.store;

import io.cdcsink.check.Finding;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps one pipeline's entries. Transactions run one at a time, across all processes, so no two can
 * miss each other's writes. Its {@code toString} names it in messages. Thread-safe.
 */
public interface Store {
  /** Connects, and creates what is missing. */
  Mono<Void> open();

  /**
   * Runs the work on a thread that may block, and answers once its writes are durable. If the work
   * throws, none is kept. After an UnavailableException, they may or may not be.
   */
  <T> Mono<T> transact(Function<Transaction, T> work);

  /** Whether instances on several machines can use it together. */
  boolean isShared();

  Mono<Void> close();

  /** What would keep it from opening. This changes nothing. */
  default Flux<Finding> check() {
    return Flux.empty();
  }
}
