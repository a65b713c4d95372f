package io.cdcsink.status;

/**
 * Whether a pipeline is doing its work. Its constructor is not API, since a later release can add
 * components.
 *
 * @param state where it stands
 * @param reason why not, with no secret and no row contents; empty if there is nothing to say
 */
public record Health(State state, String reason) {
  /** Where a run stands. A later release can add a state. */
  public enum State {
    /** The run is connecting to its source and its sinks. */
    STARTING,
    /** Reading and writing, or waiting for records. */
    UP,
    /** Another process reads the source. This run takes over when that process ends. */
    STANDBY,
    /** The run was paused through its handle. */
    PAUSED,
    /** A server that the run needs is unavailable. It goes on by itself when that ends. */
    DOWN,
    /** The engine's thread has done nothing for a minute. Only a restart is sure to help. */
    STALLED,
    /** Ending or ended: as asked, with no reason, or with its source. */
    STOPPED,
    /** Ending or ended by an error. */
    FAILED
  }

  /** Whether the state is {@link State#UP}. */
  public boolean isUp() {
    return state() == State.UP;
  }

  /** For a readiness probe: whether the run is up, or is a standby that could take over. */
  public boolean isReady() {
    return isUp() || state() == State.STANDBY;
  }

  /** For a liveness probe: false only if a restart would help, which it never does in an outage. */
  public boolean isLive() {
    return state() != State.FAILED && state() != State.STALLED;
  }
}
