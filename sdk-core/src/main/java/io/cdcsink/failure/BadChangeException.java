package io.cdcsink.failure;

import org.jspecify.annotations.Nullable;

/**
 * One change can never succeed: it becomes a dead letter at once. When a whole batch fails with
 * this, the engine splits the batch until it has found the change.
 */
public sealed class BadChangeException extends CdcException permits MissingRowException {
  private static final long serialVersionUID = 1;

  /** The message must hold no row contents. */
  public BadChangeException(String message) {
    this(message, null);
  }

  /** With a {@link #detail()}, which may quote the row. */
  public BadChangeException(String message, @Nullable String detail) {
    super(message, detail, null);
  }
}
