package io.cdcsink.testkit;

import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.UnavailableException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.core.publisher.Mono;

/** A dead-letter queue in memory, which can be made to be down. Thread-safe. */
public final class MemoryDeadLetters implements DeadLetterQueue {
  private final Queue<DeadLetter> letters = new ConcurrentLinkedQueue<>();
  private volatile boolean down;

  /** An empty queue that is up. */
  public MemoryDeadLetters() {}

  /** Every letter that the queue has accepted, oldest first. */
  public List<DeadLetter> letters() {
    return List.copyOf(letters);
  }

  /** Makes each send an outage. */
  public void goDown() {
    down = true;
  }

  /** Undoes {@link #goDown()}. */
  public void comeBack() {
    down = false;
  }

  @Override
  public Mono<Void> send(List<DeadLetter> more) {
    return down
        ? Mono.error(new UnavailableException("it was told to go down"))
        : Mono.fromRunnable(() -> letters.addAll(more));
  }
}
