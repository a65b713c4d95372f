package io.cdcsink.internal.engine.stages;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Opens something once for the stages that use it, and closes it after the last of them. */
final class SharedConnection {
  private final Mono<Void> open;
  private final Supplier<Mono<Void>> close;
  private final AtomicInteger users = new AtomicInteger();

  SharedConnection(Supplier<Mono<Void>> open, Supplier<Mono<Void>> close) {
    this.open = Mono.defer(open).cache();
    this.close = close;
  }

  /** Counts a stage in. Call it for every stage before any of them starts. */
  SharedConnection share() {
    users.incrementAndGet();
    return this;
  }

  Mono<Void> open() {
    return open;
  }

  Mono<Void> close() {
    return Mono.defer(() -> users.decrementAndGet() == 0 ? close.get() : Mono.empty());
  }
}
