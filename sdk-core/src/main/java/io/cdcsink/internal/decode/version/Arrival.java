package io.cdcsink.internal.decode.version;

import io.cdcsink.change.Version;
import io.cdcsink.source.Origin;
import io.cdcsink.source.SourceRecord;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The numbers by which a version goes by arrival. Within one log they rise with the offset, and
 * between logs with the time of writing. For a record with no {@link Origin} they are the offset.
 */
public final class Arrival {
  // Added to the time. That puts it above any bare offset, and shows where in a version it is.
  private static final long TIME_BASE = 4_000_000_000_000_000_000L;
  private static final long LAST_TIME = 99_999_999_999_999L;

  // The numbers after the time. The last is a hash of the log, then one of the record's value.
  private static final int OFFSET = 1;
  private static final int DELAY = 2;
  private static final int HASHES = 3;
  private static final int VALUE_BITS = 20;
  private static final int HASH_MASK = (1 << VALUE_BITS) - 1;

  private Arrival() {}

  public static long[] of(SourceRecord record) {
    Origin origin = record.origin();
    if (origin == null) {
      return new long[] {record.offset()};
    }
    var checksum = new CRC32C();
    byte[] value = record.value();
    if (value != null) {
      checksum.update(value);
    }
    return new long[] {
      TIME_BASE + Math.min(origin.latest(), LAST_TIME),
      record.offset(),
      origin.latest() - origin.writtenAt(),
      (Integer.toUnsignedLong(origin.log().hashCode()) << VALUE_BITS)
          | (checksum.getValue() & HASH_MASK)
    };
  }

  /** The version of the record's {@code index}th change where nothing but arrival orders them. */
  public static Version version(SourceRecord record, int index) {
    return Version.of("offset", of(record)).followedBy(index);
  }

  /**
   * A change id's position. It has the bare offset, since a file's time moves as the file grows.
   */
  public static String idOf(Version version) {
    long[] parts = version.parts();
    int at = indexIn(parts);
    if (at < 0) {
      return version.encode();
    }
    long[] start = Arrays.copyOf(parts, at + 1);
    start[at] = parts[at + OFFSET];
    return Version.of(version.scheme(), start)
        .followedBy(Arrays.copyOfRange(parts, at + HASHES + 1, parts.length))
        .encode();
  }

  /** Whether only arrival orders the two, and the times of writing do not bear that order out. */
  public static boolean isInDoubt(Version change, Version stored) {
    long[] one = change.parts();
    int at = indexIn(one);
    if (at < 0 || change.epoch() != stored.epoch()) {
      return false;
    }
    long[] other = stored.parts();
    if (indexIn(other) != at || !Arrays.equals(one, 0, at, other, 0, at)) {
      return false;
    }
    long differing = one[at + HASHES] ^ other[at + HASHES];
    if (differing >>> VALUE_BITS == 0) {
      // Only after a reset, which forgets the latest time of the log.
      return one[at] < other[at] && one[at + OFFSET] > other[at + OFFSET];
    }
    int byWriting = Long.compare(one[at] - one[at + DELAY], other[at] - other[at + DELAY]);
    return (differing & HASH_MASK) != 0 && byWriting != Integer.signum(change.compareTo(stored));
  }

  private static int indexIn(long[] parts) {
    for (int i = 0; i + HASHES < parts.length; i++) {
      if (parts[i] >= TIME_BASE && parts[i] <= TIME_BASE + LAST_TIME) {
        return i;
      }
    }
    return -1;
  }
}
