package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.metrics.WriteMeters;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * Calls one sink with a batch, on a worker thread, so that encoding never holds up the loop.
 *
 * @param marks null if the sink keeps none
 */
record BatchWriter(
    Plan.Route route,
    @Nullable MarkKeeper marks,
    StagedChanges staged,
    LargeWrites largeWrites,
    WriteMeters meters,
    Loop loop) {

  /** One of the callbacks runs on the loop. Dispose of the result then, or to cancel the write. */
  Disposable write(
      List<Pending> batch,
      Consumer<@Nullable List<Outcome>> onAnswer,
      Consumer<CdcException> onFailure) {
    Disposable.Swap call = Disposables.swap();
    Disposable turn =
        largeWrites.start(batch, () -> call.replace(start(batch, onAnswer, onFailure)));
    return () -> {
      call.dispose();
      turn.dispose();
    };
  }

  private Disposable start(
      List<Pending> batch,
      Consumer<@Nullable List<Outcome>> onAnswer,
      Consumer<CdcException> onFailure) {
    List<Change> changes = new ArrayList<>(batch.size());
    Set<PartitionMark> merging = new LinkedHashSet<>();
    // A staged change meets the stored rows only at its commit.
    for (Pending pending : batch) {
      changes.add(pending.change());
      if (marks != null && pending.change().isPartial() && !staged.isUsed()) {
        merging.add(requireNonNull(pending.ledger().markOf(marks.sinkIndex())));
      }
    }
    Mono<List<Outcome>> write =
        staged
            .allowIn(Loop.safely(() -> route.sink().write(new Batch(changes))))
            .onErrorMap(Failures::ofWrite)
            .subscribeOn(loop.workers());
    Mono<List<Outcome>> checked =
        merging.isEmpty() ? write : checkingMarks(write, List.copyOf(merging));
    Instant sentAt = loop.now();
    Runnable measure = () -> meters.wrote(changes.size(), Duration.between(sentAt, loop.now()));
    return loop.call(
        () ->
            loop.within(route.delivery().writeTimeout(), () -> checked)
                .doOnNext(outcomes -> meters.answered(changes, outcomes, loop.now())),
        outcomes -> {
          measure.run();
          onAnswer.accept(outcomes);
        },
        failure -> {
          measure.run();
          onFailure.accept(failure);
        });
  }

  /**
   * Keeps partial changes from a destination that has gone back. Merged into an older row, a change
   * would raise the guard above the lost changes, whose columns would then stay wrong. And a change
   * that finds no row there is not a dead letter.
   */
  private Mono<List<Outcome>> checkingMarks(
      Mono<List<Outcome>> write, List<PartitionMark> merging) {
    Mono<Boolean> check =
        Mono.defer(() -> requireNonNull(marks).isUnchanged(merging))
            .filter(unchanged -> !unchanged)
            .flatMap(
                changed ->
                    Mono.error(
                        new UnavailableException("it may have lost rows, and is being checked")));
    return check
        .then(write.onErrorResume(error -> check.then(Mono.error(error))))
        .delayUntil(
            outcomes ->
                outcomes.stream().anyMatch(Outcome.Failed.class::isInstance)
                    ? check
                    : Mono.empty());
  }
}
