package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.sink.Guard;
import org.jspecify.annotations.Nullable;

/**
 * Finds the changes that one sink need not be sent, since the sink has a newer change or is about
 * to get one.
 */
final class Deduplicator {
  private final Staleness staleness;

  /** Null without {@code dedupe()}. */
  private final @Nullable RecentGuards recent;

  Deduplicator(Plan.Route route, Staleness staleness) {
    this.staleness = staleness;
    recent = route.dedupe() && !route.sink().wantsEveryChange() ? new RecentGuards() : null;
  }

  /** STALE or REPLAYED if the key's queued or acknowledged change makes this one needless. */
  @Nullable Disposition whyNeedless(Pending incoming, @Nullable Pending queued) {
    Change change = incoming.change();
    Guard known =
        queued != null
            ? Guard.of(queued.newest().change())
            : recent == null ? null : recent.get(incoming.id(), change.version());
    int order = known == null ? 1 : staleness.compare(change, known);
    return order < 0
        ? Disposition.STALE
        : order == 0 && recent != null ? Disposition.REPLAYED : null;
  }

  /** STALE or REPLAYED, for a change that the destination's guard has refused. */
  Disposition whyRefused(Change change, Guard guard) {
    return staleness.compare(change, guard) < 0 ? Disposition.STALE : Disposition.REPLAYED;
  }

  void remember(Pending acknowledged) {
    if (recent != null) {
      recent.put(acknowledged.id(), Guard.of(acknowledged.change()));
    }
  }

  void forgetAll() {
    if (recent != null) {
      recent.clear();
    }
  }
}
