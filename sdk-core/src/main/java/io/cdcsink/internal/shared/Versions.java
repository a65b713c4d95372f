package io.cdcsink.internal.shared;

import io.cdcsink.change.Version;
import org.jspecify.annotations.Nullable;

/** Compares versions that may be of different schemes. */
public final class Versions {
  private Versions() {}

  /** False if either version is null, or if the two cannot be compared. */
  public static boolean isBefore(@Nullable Version one, @Nullable Version other) {
    return one != null && other != null && one.isComparableTo(other) && one.compareTo(other) < 0;
  }
}
