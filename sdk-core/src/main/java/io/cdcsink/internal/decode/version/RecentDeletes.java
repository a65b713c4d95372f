package io.cdcsink.internal.decode.version;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import io.cdcsink.internal.json.JsonSlice;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * A PostgreSQL insert that waited for the delete of its key has the lower {@code lsn}. In a record
 * without {@code sequence}, only its commit time tells it from a late copy of an older insert.
 */
public final class RecentDeletes {
  private static final int MAX_REMEMBERED = 12;

  private final Deque<Delete> newestFirst = new ArrayDeque<>();
  private long highestInsert;

  /** {@code highestInsert} is the highest lsn of the inserts that came before it. */
  private record Delete(int key, long committedAt, long highestInsert, Version version) {
    boolean precedes(long insertLsn, long insertCommittedAt) {
      return committedAt < insertCommittedAt
          || (committedAt == insertCommittedAt && highestInsert < insertLsn);
    }
  }

  /** The change's version, raised above a delete that it must have waited for. */
  public Version rank(ChangeHashes change, Version version, Instant committedAt) {
    long time = committedAt.toEpochMilli();
    if (change.operation() == Operation.DELETE) {
      newestFirst.addFirst(new Delete(change.key(), time, highestInsert, version));
      if (newestFirst.size() > MAX_REMEMBERED) {
        newestFirst.removeLast();
      }
    }
    if (change.operation() != Operation.INSERT) {
      return version;
    }
    long lsn = version.parts()[3];
    highestInsert = Math.max(highestInsert, lsn);
    return newestFirst.stream()
        .filter(delete -> delete.key == change.key() && delete.precedes(lsn, time))
        .map(delete -> delete.version.followedBy(2))
        .reduce(version, (one, other) -> one.compareTo(other) < 0 ? other : one);
  }

  public List<String> encode() {
    return Stream.concat(
            Stream.of(Long.toString(highestInsert)),
            newestFirst.stream()
                .map(
                    d ->
                        d.key
                            + " "
                            + d.committedAt
                            + " "
                            + d.highestInsert
                            + " "
                            + d.version.encode()))
        .toList();
  }

  public void restore(List<JsonSlice> encoded) {
    for (JsonSlice text : encoded) {
      String[] parts = text.text().split(" ", -1);
      if (parts.length == 1) {
        highestInsert = Long.parseLong(parts[0]);
      } else {
        newestFirst.add(
            new Delete(
                Integer.parseInt(parts[0]),
                Long.parseLong(parts[1]),
                Long.parseLong(parts[2]),
                Version.decode(parts[3])));
      }
    }
  }
}
