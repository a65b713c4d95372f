package io.cdcsink.failure;

import org.jspecify.annotations.Nullable;

/**
 * A failure of one of four kinds. Its message is logged and shown, so it must hold no secret and no
 * row contents.
 */
public abstract sealed class CdcException extends RuntimeException
    permits BadChangeException, RetryLaterException, SetupException, UnavailableException {
  private static final long serialVersionUID = 1;

  private final @Nullable String detail;

  CdcException(String message, @Nullable String detail, @Nullable Throwable cause) {
    super(message, cause);
    this.detail = detail;
  }

  /**
   * The message of a server or a function, which may quote the row. Only a dead letter holds it.
   */
  public @Nullable String detail() {
    return detail;
  }
}
