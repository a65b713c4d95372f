package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Completeness;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what becomes of a change that a sink has failed. {@link OutcomeHandler} carries it out.
 */
final class FailurePolicy {
  private static final Logger log = LoggerFactory.getLogger(FailurePolicy.class);

  /** Once all input is read and nothing is written for this long, an awaited row will not come. */
  private static final Duration STANDSTILL = Duration.ofSeconds(5);

  private static final int ATTEMPTS_BEFORE_STANDSTILL = 3;

  /** A child row that is just ahead of its parent fails fewer times than this. */
  private static final int ATTEMPTS_BEFORE_WARNING = 6;

  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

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
  private Instant nextWarning = Instant.MIN;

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
    if (failed.attempts() + 1 >= ATTEMPTS_BEFORE_WARNING) {
      warnOfWaiting(failed, failure);
    }
    return mayRetryAfter(failed.attempts() + 1) ? Decision.RETRY : Decision.MERGE_OR_DEAD_LETTER;
  }

  /** Waiting changes can fill the buffer, and the pipeline then stands still with no outage. */
  private void warnOfWaiting(Pending failed, CdcException failure) {
    if (!loop.now().isBefore(nextWarning)) {
      nextWarning = loop.now().plus(BETWEEN_WARNINGS);
      String reason =
          "changes to %s wait, and are retried: %s"
              .formatted(failed.change().table(), Failures.reason(failure));
      log.warn("In {}, {}", route.component(), reason);
      outages.note(route.component(), reason);
    }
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
