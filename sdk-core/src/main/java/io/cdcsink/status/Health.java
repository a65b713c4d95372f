package io.cdcsink.status;

/**
 * Whether a pipeline is doing its work.
 *
 * @param reason why not, with no secret and no row contents; empty if there is nothing to say
 */
public record Health(State state, String reason) {

  /** Where a run stands. */
  public enum State {
    STARTING,
    UP,
    /** Paused through its handle. */
    PAUSED,
    /** Something that it needs is unavailable. It goes on by itself when that ends. */
    DOWN,
    /** Ending or ended, as asked or with its source. */
    STOPPED,
    /** Ending or ended by an error. */
    FAILED
  }

  public boolean isUp() {
    return state == State.UP;
  }
}
