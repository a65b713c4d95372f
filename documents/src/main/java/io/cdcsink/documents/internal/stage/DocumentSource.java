package io.cdcsink.documents.internal.stage;

import static java.util.Objects.requireNonNull;

import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.render.DocumentVersions;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.internal.engine.plan.FirstStage;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.SourceReader;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** The documents of one run, and what its readers have in common. Thread-safe. */
final class DocumentSource implements SecondStage.Rendering {
  static final String PARTITION = "documents";

  final State state;
  final Limits limits;
  final FirstStage first;
  final LongPredicate hasFinished;
  final Scheduler clock;
  final CatchUpHold catchUp;

  /**
   * The newest instance takes the rendering over at once, since the last owner may have crashed.
   */
  final AtomicBoolean hasOwned = new AtomicBoolean();

  private final Supplier<String> newId;
  private final AtomicReference<Sinks.Empty<Void>> nextWrite = new AtomicReference<>(Sinks.empty());

  DocumentSource(
      State state,
      Limits limits,
      FirstStage first,
      LongPredicate hasFinished,
      Scheduler clock,
      Supplier<String> newId) {
    this.state = state;
    this.limits = limits;
    this.first = first;
    this.hasFinished = hasFinished;
    this.clock = clock;
    this.newId = newId;
    catchUp = new CatchUpHold(state.store());
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new DocumentReader(this, assignments, newId.get());
  }

  @Override
  public String describe(String partition, long offset) {
    return "document number " + offset;
  }

  long now() {
    return clock.now(TimeUnit.MILLISECONDS);
  }

  /** Completes at this instance's next write of rows after the call. */
  Mono<Void> nextWrite() {
    return requireNonNull(nextWrite.get()).asMono();
  }

  void wake() {
    requireNonNull(nextWrite.getAndSet(Sinks.empty())).tryEmitEmpty().orThrow();
  }

  /**
   * A guard of a term that this state has not reached is that of an earlier state whose clock was
   * ahead. With a file, it can also be that of an instance which has taken the partitions over, so
   * the state must catch up again before it uses the higher term.
   */
  @Override
  public Mono<Void> answered(List<Outcome> outcomes) {
    long term = outcomes.stream().mapToLong(DocumentVersions::refusingTerm).max().orElse(-1);
    return term < 0
        ? Mono.empty()
        : state.update(
            view -> {
              if (view.facts.term < term) {
                view.facts.term = term + 1;
                view.facts.renderAll();
                if (!state.store().isShared()) {
                  view.facts.holdUntilNewEnds();
                  first.askAgain();
                }
              }
            });
  }

  @Override
  public Mono<Void> delivered() {
    return new StateWatch(state, clock).delivered();
  }
}
