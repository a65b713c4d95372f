package io.cdcsink.internal.engine.plan;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** What the second stage can see of the first. Thread-safe. */
public interface FirstStage {
  /** The progress now, or the last one if the first stage has ended. */
  Mono<Progress> progress();

  /** Completes when the first stage has ended, for whatever reason. */
  Mono<Void> ended();

  /** Has the ends asked for again, as after an assignment. */
  void askAgain();

  /** How the first stage stands. */
  enum Phase {
    RUNNING,
    /** A bounded source has ended, and the state has all of it. */
    READ_ALL,
    STOPPED
  }

  /**
   * How far the state has come.
   *
   * @param assignment counts the times that this instance has taken partitions on
   * @param ends of all the source's partitions that have a known end, whoever owns them, as asked
   *     after that assignment; null until the source has answered
   * @param finished by owned partition: the offset before which the state has every change
   * @param hasReachedPresent stands in for unknown ends: the source has fallen quiet, or the state
   *     has the changes that were made up to the assignment
   * @param backlog how many records are known to wait for the state
   */
  record Progress(
      Phase phase,
      int assignment,
      @Nullable Map<String, Long> ends,
      Map<String, Long> finished,
      boolean hasReachedPresent,
      long backlog) {}
}
