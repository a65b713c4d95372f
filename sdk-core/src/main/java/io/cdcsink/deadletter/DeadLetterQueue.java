package io.cdcsink.deadletter;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps dead letters. No method may block. A failure is retried with backoff, and no checkpoint
 * passes the letters meanwhile; a {@link SetupException} stops the pipeline.
 */
@FunctionalInterface
public interface DeadLetterQueue {

  /** Completes once the letters are durable. One call is open at a time. */
  Mono<Void> send(List<DeadLetter> letters);

  /** Connects and checks the set-up. Called at the start of each run. */
  default Mono<Void> open() {
    return Mono.empty();
  }

  /** Releases the resources that {@link #open()} took. */
  default Mono<Void> close() {
    return Mono.empty();
  }

  /**
   * The letters that the queue holds now, for operators' tools. May block. Null if it cannot be
   * read.
   */
  default @Nullable Backlog backlog() {
    return null;
  }

  /**
   * Finds what would keep the queue from opening, and changes nothing. Default: it is reported as
   * not checked.
   */
  default Flux<Finding> check() {
    return Flux.just(Finding.notChecked("This kind of queue has no check."));
  }
}
