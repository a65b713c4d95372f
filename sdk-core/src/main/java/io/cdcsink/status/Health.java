package io.cdcsink.status;

/**
 * Whether a pipeline is doing its work. Its constructor is not API, since a later release can add
 * components.
 *
 * @param state where it stands
 * @param reason why not, with no secret and no row contents; empty if there is nothing to say
 * @param isReady for a readiness probe: whether the run is up, or is a standby
 * @param isLive for a liveness probe: false only if a restart would help, since the run has failed
 *     or its thread hangs
 */
public record Health(State state, String reason, boolean isReady, boolean isLive) {
  /** The health of a run that is no standby and does not hang. */
  public Health(State state, String reason) {
    this(state, reason, state == State.UP, state != State.FAILED);
  }

  /** Where a run stands. A later release can add a state. */
  public enum State {
    /** The run is connecting to its source and its sinks. */
    STARTING,
    /** Reading and writing, or waiting for records. */
    UP,
    /** The run was paused through its handle. */
    PAUSED,
    /**
     * A server that the run needs is unavailable, or its thread hangs. It goes on when that ends.
     */
    DOWN,
    /** Ending or ended: as asked, with no reason, or with its source. */
    STOPPED,
    /** Ending or ended by an error. */
    FAILED
  }

  /** Whether the state is {@link State#UP}. */
  public boolean isUp() {
    return state() == State.UP;
  }

  /** Whether the run is down only since another process reads its source, and could take over. */
  public boolean isStandby() {
    return state() == State.DOWN && isReady();
  }
}
