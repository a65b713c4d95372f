package io.cdcsink.internal.names;

import static io.cdcsink.internal.shared.Versions.isBefore;

import io.cdcsink.change.Version;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The versions at which the stream has shown one named column of one table. Not thread-safe. */
final class ColumnHistory {
  private static final int MAX_NEIGHBOURS = 2_000;

  private final Set<String> neighbours = new HashSet<>();
  private @Nullable Version lastSeen;
  private @Nullable Version goneSince;

  boolean wasSeen() {
    return lastSeen != null;
  }

  /** Whether a row has had both this column and that one, which is then not its new name. */
  boolean appearedWith(String other) {
    return neighbours.contains(other);
  }

  /** Whether the source is known to have dropped it, and not renamed it, by this version. */
  boolean isGoneAt(Version version) {
    return goneSince != null && !isBefore(goneSince, lastSeen) && !isBefore(version, goneSince);
  }

  void presentAmong(Set<String> columns, Version version) {
    if (neighbours.size() < MAX_NEIGHBOURS) {
      neighbours.addAll(columns);
    }
    lastSeen = isBefore(version, lastSeen) ? lastSeen : version;
  }

  /**
   * Takes all the columns that the table has. If none of those columns is new, the named column was
   * dropped.
   */
  void absentAmong(Set<String> columns, Version version) {
    if (wasSeen() && neighbours.containsAll(columns)) {
      goneAt(version);
    }
  }

  void goneAt(Version version) {
    if (!isBefore(version, lastSeen) && !isGoneAt(version)) {
      goneSince = version;
    }
  }
}
