package io.cdcsink.iceberg.internal.stage;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;

/**
 * Where a change stands in its source's log. Two changes with the same position, key and operation
 * are one change, so a position must never be shared by two that differ.
 */
final class Positions {
  // A version that goes by arrival has a time of writing above this base, then the record's
  // offset, a delay, and a hash of the record.
  private static final long ARRIVAL_BASE = 4_000_000_000_000_000_000L;
  private static final long ARRIVAL_SPAN = 100_000_000_000_000L;

  private Positions() {}

  static String of(Change change) {
    Version version = change.version();
    long[] parts = version.parts();
    for (int i = 0; i + 3 < parts.length; i++) {
      if (parts[i] >= ARRIVAL_BASE && parts[i] < ARRIVAL_BASE + ARRIVAL_SPAN) {
        // The times can differ after a reset. The offset and the hash name the record without them.
        parts[i] = 0;
        parts[i + 2] = 0;
        return Version.of(version.scheme(), parts).inEpoch(version.epoch()).encode();
      }
    }
    String position = change.logPosition();
    // After a #, only a checksum tells changes apart, and a row can make the same change twice.
    return position.indexOf('#') >= 0 ? version.encode() : version.epoch() + "/" + position;
  }
}
