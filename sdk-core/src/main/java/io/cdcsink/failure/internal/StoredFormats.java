package io.cdcsink.failure.internal;

import io.cdcsink.failure.SetupException;

/** Refuses stored data that a later release wrote. */
public final class StoredFormats {
  private StoredFormats() {}

  /** {@code what} begins the error's message, as in "A dead letter". */
  public static void requireKnown(String what, long format, long newest) {
    if (format > newest) {
      throw new SetupException(
          "%s has format %d, and this release reads up to %d. Upgrade cdcsink."
              .formatted(what, format, newest));
    }
  }
}
