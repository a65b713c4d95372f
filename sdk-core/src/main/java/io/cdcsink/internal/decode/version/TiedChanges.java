package io.cdcsink.internal.decode.version;

import io.cdcsink.change.Operation;
import io.cdcsink.change.Version;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes that have come at one position. One that cannot be shown to be a replay counts as
 * new, and so a replay ends with the right row even when it is not recognised.
 */
final class TiedChanges {
  // Kafka allows a group's checkpoint 4 KB.
  private static final int MAX_REMEMBERED = 24;
  private static final int HEAD_BYTES = 1 + Integer.BYTES + Long.BYTES;
  private static final int SEEN_BYTES = 5 * Integer.BYTES;

  final Version position;
  private final List<Seen> seen = new ArrayList<>(2);
  private boolean incomplete;
  private int event;
  private long topRank = -1;

  /** {@code id} stands for what a change id holds: the key, the operation and the rank. */
  private record Seen(int key, int id, int before, int after, int event) {
    boolean isSameAs(Seen other) {
      return key == other.key && id == other.id && before == other.before && after == other.after;
    }
  }

  TiedChanges(Version position) {
    this.position = position;
  }

  Ties.Place place(long rank, ChangeHashes change) {
    int id = (31 * Long.hashCode(rank) + change.operation().name().hashCode()) * 31 + change.key();
    var now = new Seen(change.key(), id, change.before(), change.after(), 0);
    Seen original = originalOf(now);
    if (original != null && incomplete) {
      topRank = rank; // the rest of the event follows, and is not remembered
    }
    int place = original != null ? original.event : add(now, rank, change.operation());
    return new Ties.Place(place, ownsId(now) ? "" : "#" + change.rows());
  }

  /** The change that this one repeats, unless the row may have come back to make it again. */
  private @Nullable Seen originalOf(Seen change) {
    if (incomplete && event > 0) {
      return null;
    }
    Seen original = null;
    Seen latest = change;
    for (Seen next : seen) {
      if (next.isSameAs(change)) {
        original = next;
        latest = next;
      } else if (next.key == change.key) {
        // Rows that do not lead from one to the next prove nothing.
        original = next.before == latest.after ? original : null;
        latest = next;
      }
    }
    return latest.isSameAs(change) || latest.after != change.before ? original : null;
  }

  private int add(Seen change, long rank, Operation operation) {
    boolean repeatsKey = incomplete || hasKey(change.key);
    // An insert may follow the delete of another key that is declared to be the same.
    boolean mayFollow = repeatsKey || operation == Operation.INSERT;
    if (mayFollow && (rank < topRank || (repeatsKey && rank == topRank))) {
      event++;
      topRank = rank;
    }
    topRank = Math.max(topRank, rank);
    int place = mayFollow ? event : 0;
    if (seen.size() < MAX_REMEMBERED) {
      seen.add(new Seen(change.key, change.id, change.before, change.after, place));
    } else {
      incomplete = true;
    }
    return place;
  }

  private boolean hasKey(int key) {
    for (Seen earlier : seen) {
      if (earlier.key == key) {
        return true;
      }
    }
    return false;
  }

  private boolean ownsId(Seen change) {
    for (Seen first : seen) {
      if (first.id == change.id) {
        return first.isSameAs(change);
      }
    }
    return event == 0;
  }

  String encode() {
    ByteBuffer bytes = ByteBuffer.allocate(HEAD_BYTES + SEEN_BYTES * seen.size());
    bytes.put((byte) (incomplete ? 1 : 0)).putInt(event).putLong(topRank);
    for (Seen one : seen) {
      bytes.putInt(one.key).putInt(one.id).putInt(one.before).putInt(one.after).putInt(one.event);
    }
    return position.encode() + " " + Base64.getEncoder().encodeToString(bytes.array());
  }

  static TiedChanges decode(String text) {
    int space = text.indexOf(' ');
    var tied = new TiedChanges(Version.decode(text.substring(0, space)));
    ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(text.substring(space + 1)));
    tied.incomplete = bytes.get() != 0;
    tied.event = bytes.getInt();
    tied.topRank = bytes.getLong();
    while (bytes.hasRemaining()) {
      tied.seen.add(
          new Seen(bytes.getInt(), bytes.getInt(), bytes.getInt(), bytes.getInt(), bytes.getInt()));
    }
    return tied;
  }
}
