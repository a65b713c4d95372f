package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Completeness;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a change that a sink has failed. {@link OutcomeHandler} carries it out.
 */
final class FailurePolicy {
  /** Once all input is read and nothing is written for this long, an awaited row will not come. */
  private static final Duration STANDSTILL = Duration.ofSeconds(5);

  private static final int ATTEMPTS_BEFORE_STANDSTILL = 3;

  enum Decision {
    /** The change may be an insert, and the sink has no row to merge it into. */
    SEND_AS_WHOLE,
    /** A whole newer row of the key has come meanwhile. */
    SUPERSEDE,
    RETRY,
    /**
     * The parent row never arrived. Later updates of this key may point at another parent, so retry
     * with them merged in, if there are any.
     */
    MERGE_OR_DEAD_LETTER,
    DEAD_LETTER
  }

  private final Plan.Route route;
  private final Loop loop;
  private final Outages outages;
  private @Nullable Instant lastProgressAfterInput;

  FailurePolicy(Plan.Route route, Loop loop, Outages outages) {
    this.route = route;
    this.loop = loop;
    this.outages = outages;
  }

  /** The change's attempts do not include this failure yet. */
  Decision decide(Pending failed, CdcException failure, Lane lane) {
    if (failure instanceof MissingRowException
        && failed.change().completeness() == Completeness.PARTIAL_OR_NEW
        && !route.sink().wantsEveryChange()) {
      return Decision.SEND_AS_WHOLE;
    } else if (!(failure instanceof RetryLaterException)) {
      return Decision.DEAD_LETTER;
    } else if (lane.canSupersede(failed)) {
      return Decision.SUPERSEDE;
    }
    return mayRetryAfter(failed.attempts() + 1) ? Decision.RETRY : Decision.MERGE_OR_DEAD_LETTER;
  }

  private boolean mayRetryAfter(int attempts) {
    boolean standstill =
        lastProgressAfterInput != null
            && attempts >= ATTEMPTS_BEFORE_STANDSTILL
            && lastProgressAfterInput.plus(STANDSTILL).isBefore(loop.now())
            && outages.isEmpty();
    return attempts < route.delivery().attempts() && !standstill;
  }

  void setInputEnded(boolean ended) {
    lastProgressAfterInput = ended ? loop.now() : null;
  }

  void progressed() {
    if (lastProgressAfterInput != null) {
      lastProgressAfterInput = loop.now();
    }
  }
}
