package io.cdcsink.sink;

import io.cdcsink.change.Change;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * For a sink whose destination wants few, large commits. Where {@link #isAllowed}, the sink answers
 * a write or a truncate once it has staged the changes, and the pipeline's checkpoints wait for the
 * next {@link #commit}. The pipeline's other sinks do not wait. No method may block.
 *
 * <p>The sink's {@link RowProbe} is asked about changes, truncates too, only after their commit.
 */
public interface Staging {

  /**
   * Whether the subscriber of a write or a truncate will call {@link #commit}. If not, as when
   * {@code verify} repairs a row, the answer must wait until the changes are durable.
   */
  static boolean isAllowed(ContextView subscriber) {
    return subscriber.hasKey(Staging.class);
  }

  /** How long a staged change may wait for its commit to begin. */
  Duration interval();

  /**
   * How much is staged and not yet durable. A commit begins at 1, and writing pauses at 2. It is
   * called often, from any thread.
   */
  double fullness();

  /**
   * Makes durable every change that was answered before this call. After a failure the sink must
   * keep those changes, since the call is repeated. Calls never overlap.
   */
  Mono<Void> commit(VersionCheck check);

  /** Stands in for {@link Outcome#stale}, which comes too early for a staged change. */
  interface VersionCheck {

    /** A change with a lower version than a guard may be this much later than the guard. */
    Duration tolerance();

    /** Throws if the two show that versions have lost their meaning. Let the commit fail then. */
    void check(Change change, Guard stored);
  }
}
