package io.cdcsink.internal.engine.stages;

import static java.util.Objects.requireNonNull;

import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** The dead-letter queue of both stages. It keeps the promise of one open call at a time. */
final class SharedQueue implements DeadLetterQueue {
  private final DeadLetterQueue queue;
  private final SharedConnection connection;
  private final AtomicReference<Mono<Void>> lastCall = new AtomicReference<>(Mono.empty());

  SharedQueue(DeadLetterQueue queue) {
    this.queue = queue;
    connection = new SharedConnection(queue::open, queue::close).share().share();
  }

  @Override
  public Mono<Void> send(List<DeadLetter> letters) {
    return Mono.defer(
        () -> {
          Sinks.Empty<Void> done = Sinks.empty();
          Mono<Void> before = requireNonNull(lastCall.getAndSet(done.asMono()));
          return before
              .then(Mono.defer(() -> queue.send(letters)))
              .doFinally(signal -> before.subscribe(null, null, done::tryEmitEmpty));
        });
  }

  @Override
  public Mono<Void> open() {
    return connection.open();
  }

  @Override
  public Mono<Void> close() {
    return connection.close();
  }
}
