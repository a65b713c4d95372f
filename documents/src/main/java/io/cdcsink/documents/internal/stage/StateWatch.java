package io.cdcsink.documents.internal.stage;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.documents.internal.render.Waiting;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Follows a run by its open state, from any process. */
record StateWatch(State state, Scheduler clock) {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Completes when the sinks have every document that waited at subscription. */
  Mono<Void> delivered() {
    return poll(view -> Optional.of(view.facts.commits))
        .flatMap(
            commits ->
                poll(
                    view ->
                        view.facts.commitsWhenDrained > commits || Waiting.isEmpty(view)
                            ? Optional.of(view.facts.sequence)
                            : Optional.empty()))
        .flatMap(
            sequence ->
                poll(view -> Optional.of(sequence).filter(end -> isAcknowledged(view, end))))
        .then();
  }

  /** Completes when no partition's end is awaited. */
  Mono<Void> caughtUp() {
    return poll(view -> Optional.of(view.facts.term).filter(term -> view.facts.awaited.isEmpty()))
        .then();
  }

  private static boolean isAcknowledged(View view, long end) {
    Checkpoint checkpoint = StateCheckpoints.stored(view);
    return checkpoint != null && checkpoint.position().offset() >= end;
  }

  private Mono<Long> poll(Function<View, Optional<Long>> question) {
    return state
        .transact(question)
        .onErrorReturn(UnavailableException.class, Optional.empty())
        .flatMap(Mono::justOrEmpty)
        .repeatWhenEmpty(Integer.MAX_VALUE, attempts -> attempts.delayElements(POLL, clock));
  }
}
