package io.cdcsink.internal.decode.version;

import io.cdcsink.change.Version;
import io.cdcsink.internal.json.JsonSlice;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the changes that a producer gives one position, as MariaDB does a whole transaction's, so
 * that a different change is never taken for a replay. A position's changes come together, so only
 * two positions are remembered: the highest, and the one that a replay has reached.
 */
public final class Ties {
  private @Nullable TiedChanges highest;
  private @Nullable TiedChanges lower;

  /**
   * A change's place among those of its position.
   *
   * @param event 0 unless the change must outrank an earlier one
   * @param idSuffix empty unless the position, operation and key may not be the change's alone
   */
  public record Place(int event, String idSuffix) {
    public static final Place FIRST = new Place(0, "");

    /** The position with the event after it, above the 1 that a lone null value adds. */
    public Version after(Version position) {
      return event == 0 ? position : position.followedBy(event + 1L);
    }

    /** The change id's position; null if that is the version. */
    public @Nullable String id(Version position) {
      return event == 0 && idSuffix.isEmpty() ? null : position.encode() + idSuffix;
    }
  }

  /** {@code rank} is the order that the producer gives, which may start again within a position. */
  public Place place(Version position, long rank, ChangeHashes change) {
    if (highest == null
        || !position.isComparableTo(highest.position)
        || position.compareTo(highest.position) > 0) {
      highest = new TiedChanges(position);
    }
    if (position.equals(highest.position)) {
      lower = null;
      return highest.place(rank, change);
    }
    if (lower == null || !position.equals(lower.position)) {
      lower = new TiedChanges(position);
    }
    return lower.place(rank, change);
  }

  public List<String> encode() {
    return Stream.of(highest, lower).filter(Objects::nonNull).map(TiedChanges::encode).toList();
  }

  public void restore(List<JsonSlice> encoded) {
    highest = encoded.isEmpty() ? null : TiedChanges.decode(encoded.get(0).text());
    lower = encoded.size() < 2 ? null : TiedChanges.decode(encoded.get(1).text());
  }
}
