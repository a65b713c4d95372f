package io.cdcsink.failure;

import org.jspecify.annotations.Nullable;

/** A server is down or overloaded: the engine backs off and tries again, without end. */
public final class UnavailableException extends CdcException {
  private static final long serialVersionUID = 1;

  /** The message must hold no secret. */
  public UnavailableException(String message) {
    this(message, null);
  }

  /** Takes a message, and the error that caused the outage. */
  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, null, cause);
  }
}
