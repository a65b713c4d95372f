package io.cdcsink.failure;

/**
 * A partial change found no row to merge into. A change that may create its row is then sent again
 * as a whole row, and any other becomes a dead letter.
 */
public final class MissingRowException extends BadChangeException {
  private static final long serialVersionUID = 1;

  /** The message names the cures. */
  public MissingRowException() {
    super(
        "the change is partial, and there is no row to merge it into. If the log holds the row's"
            + " earlier changes, cdcsink verify --repair rebuilds the row; otherwise set all its"
            + " columns again at the source. A source that sends whole rows (REPLICA IDENTITY FULL)"
            + " prevents this");
  }
}
