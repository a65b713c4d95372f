package io.cdcsink.postgres.internal.write;

/** Rolls a transaction back because the server no longer holds what the sink remembered. */
final class Outdated extends RuntimeException {
  private static final long serialVersionUID = 1;

  Outdated() {
    super(null, null, false, false);
  }
}
