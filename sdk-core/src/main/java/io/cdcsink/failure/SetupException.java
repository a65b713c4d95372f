package io.cdcsink.failure;

import org.jspecify.annotations.Nullable;

/** Only a person can mend this: the pipeline stops. The message names the cause and the way out. */
public final class SetupException extends CdcException {
  private static final long serialVersionUID = 1;

  /** The message must hold no secret. */
  public SetupException(String message) {
    this(message, null);
  }

  /** Takes a message, and the error that caused the failure. */
  public SetupException(String message, @Nullable Throwable cause) {
    super(message, null, cause);
  }
}
