package io.cdcsink.internal.tools;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.revision.Revision;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** A pipeline's joined documents as the tools see them. Its methods block. Immutable. */
public final class DocumentsView {
  /** The state's name among the first stage's sinks. */
  public static final String STATE = SecondStage.STATE;

  private final Plan first;
  private final SecondStage stage;
  private final PipelineView pipeline;

  DocumentsView(Plan first, SecondStage stage, PipelineView pipeline) {
    this.first = first;
    this.stage = stage;
    this.pipeline = pipeline;
  }

  public Set<String> names() {
    return stage.documents();
  }

  /** The second stage. It has no log, and its source database is the state, joined. */
  public PipelineView stage() {
    return pipeline;
  }

  /** Whether this is the first stage's sink that keeps the documents' rows. */
  public boolean isState(SinkView sink) {
    return sink.name().equals(SecondStage.STATE);
  }

  /** Whether the sink gets documents. */
  public boolean goTo(String sink) {
    return SinkView.names(pipeline.sinks()).contains(sink);
  }

  /** False if the sinks may hold newer rows than the state. Waits this long for a run at most. */
  public boolean awaitCaughtUp(Duration longest) {
    if (!longest.isZero()) {
      await(joins().caughtUp(), longest);
    }
    return requireNonNull(joins().hasCaughtUp().block());
  }

  /** For a stopped pipeline whose state has just been filled from the source database. */
  public void markCaughtUp() {
    joins().markCaughtUp().block();
  }

  /** Whether a run has, within this time, delivered the documents that wait now. */
  public boolean awaitDelivery(Duration longest) {
    return await(joins().delivered(), longest);
  }

  private static boolean await(Mono<Void> event, Duration longest) {
    return requireNonNull(event.thenReturn(true).timeout(longest, Mono.just(false)).block());
  }

  private SecondStage.Joins joins() {
    return (SecondStage.Joins) requireNonNull(pipeline.plan.database());
  }

  /** Gives a stopped pipeline's state today's definition, as a start does. */
  public void adoptDefinition() {
    stage.forget(List.of()).block();
  }

  public boolean isDocument(DeadLetter letter) {
    return stage.isDocument(letter);
  }

  /** Marks the letters' roots dirty. A run renders them, now or when it next starts. */
  public void renderAgain(List<DeadLetter> letters) {
    stage.renderAgain(letters).block();
  }

  /**
   * Readies a stopped pipeline for its whole log: every document will be written again.
   *
   * @param checkpoints those whose changed tables lose their rows in the state, since old settings
   *     shaped those rows; none if the log could not bring the rows back
   */
  public void prepareRefill(Collection<Checkpoint> checkpoints) {
    Revision revision = Revisions.of(first);
    Set<Table> changed = new LinkedHashSet<>();
    for (Checkpoint checkpoint : checkpoints) {
      try {
        revision.differences(checkpoint).stream()
            .filter(difference -> difference.sink().equals(SecondStage.STATE))
            .forEach(difference -> changed.add(difference.table()));
      } catch (SetupException damaged) {
        // A reset is the cure for a damaged checkpoint, so the reset must not fail on one.
      }
    }
    stage.forget(List.copyOf(changed)).block();
    CheckpointStore store = requireNonNull(pipeline.checkpointStore());
    Mono.usingWhen(
            Mono.just(store),
            open -> store.open().then(store.reset(first.name(), Map.of())),
            CheckpointStore::close)
        .block();
  }
}
