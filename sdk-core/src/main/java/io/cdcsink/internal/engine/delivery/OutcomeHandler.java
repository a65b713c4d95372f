package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.metrics.WriteMeters;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Acts on one sink's answer for one change. Each method returns the failure that has stopped the
 * run, or null if the run goes on.
 *
 * @param marks null if the sink keeps none
 */
record OutcomeHandler(
    Plan.Route route,
    FailurePolicy policy,
    Deduplicator deduplicator,
    DeadLetters deadLetters,
    @Nullable MarkKeeper marks,
    StagedChanges staged,
    WriteMeters meters,
    Loop loop) {

  @Nullable CdcException succeeded(Lane lane, Pending pending, Outcome outcome) {
    if (outcome instanceof Outcome.Stale stale) {
      return refused(lane, pending, stale.guard());
    }
    deduplicator.remember(pending);
    if (outcome instanceof Outcome.Replayed) {
      finish(lane, pending, Disposition.REPLAYED, follower -> false);
      return null;
    }
    if (marks != null && marks.needsWitnesses() && !staged.isUsed()) {
      requireNonNull(pending.ledger().markOf(marks.sinkIndex()))
          .applied(Footprint.withoutLargeValues(pending.change(), pending.bytes()));
    }
    finish(lane, pending, Disposition.APPLIED, follower -> true);
    return null;
  }

  /** The guard is not remembered: the row behind another writer's guard may be missing. */
  private @Nullable CdcException refused(Lane lane, Pending pending, Guard guard) {
    Disposition why;
    try {
      why = deduplicator.whyRefused(pending.change(), guard);
    } catch (SetupException e) {
      return failed(lane, pending, e);
    }
    finish(lane, pending, why, guard::refuses); // merged, those followers are still refused
    return null;
  }

  private void finish(
      Lane lane, Pending pending, Disposition disposition, Predicate<Change> mayMerge) {
    policy.progressed();
    lane.finish(pending, mayMerge);
    staged.add(pending);
    pending.settle(disposition);
  }

  @Nullable CdcException failed(Lane lane, Pending pending, CdcException failure) {
    FailurePolicy.Decision decision = policy.decide(pending, failure, lane);
    if (decision != FailurePolicy.Decision.SEND_AS_WHOLE) {
      pending.setAttempts(pending.attempts() + 1);
    }
    switch (decision) {
      case SEND_AS_WHOLE -> {
        pending.reshape(pending.change().toBuilder().completeness(Completeness.WHOLE).build());
        lane.putBack(List.of(pending));
      }
      case SUPERSEDE -> lane.supersede(pending);
      case RETRY -> {
        meters.retriesChange();
        loop.afterBackoff(route.delivery(), pending.attempts(), lane.holdForRetry(pending));
      }
      case MERGE_OR_DEAD_LETTER -> {
        if (!pending.mergeFollowers(follower -> true)) {
          return deadLetter(lane, pending, failure);
        }
        lane.putBack(List.of(pending));
      }
      case DEAD_LETTER -> {
        return deadLetter(lane, pending, failure);
      }
    }
    return null;
  }

  private @Nullable CdcException deadLetter(Lane lane, Pending pending, CdcException failure) {
    lane.finish(pending, follower -> false);
    // The key waits for the letter. If a later partial change went first and the letter were lost
    // in
    // a crash, this change would be stale when read again, and its columns missing in silence.
    Runnable releaseKey = lane.holdKey(pending.id());
    return deadLetters.reject(route.name(), pending, failure, () -> releaseKey) ? null : failure;
  }
}
