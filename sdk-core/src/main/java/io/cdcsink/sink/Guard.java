package io.cdcsink.sink;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The record that a destination keeps for each key, so that an older change cannot undo a newer
 * one. The guard of a deleted key is its tombstone.
 */
public record Guard(Version version, @Nullable Instant sourceTime, boolean deleted) {

  /** The guard that a change leaves behind. */
  public static Guard of(Change change) {
    return new Guard(change.version(), change.sourceTime(), !change.operation().isUpsert());
  }

  /**
   * Whether the change must not be applied: its version is lower, or cannot be compared. An equal
   * one is accepted, which lets a copy be refilled by reading the log again.
   */
  public boolean refuses(Change change) {
    return !version.isComparableTo(change.version()) || version.compareTo(change.version()) > 0;
  }

  /**
   * The guard after an accepted change. A replay keeps the first time, since its own may differ.
   */
  public Guard after(Change change) {
    Guard next = of(change);
    return version.equals(next.version) ? new Guard(version, sourceTime, next.deleted) : next;
  }
}
