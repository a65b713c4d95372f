package io.cdcsink.debezium.internal.catalog;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which tables the copies hold, which need a snapshot, and how the catalog looked. It is stored
 * with the checkpoint, so that what happens during a stop is noticed too. Immutable.
 *
 * @param tables those that are read
 * @param due those of them that need a snapshot
 * @param caughtUp whether the log has been read past every reason for those snapshots
 * @param recent the last snapshot, until the log has been read past it
 * @param former those that were read once, so that the copies may hold their rows
 * @param baseline null until the catalog has been read
 */
public record Coverage(
    Set<String> tables,
    Map<String, Snapshot> due,
    boolean caughtUp,
    Recent recent,
    Set<String> former,
    @Nullable Baseline baseline) {

  /** What a table needs. Each does all that those before it do. */
  public enum Snapshot {
    /** Nothing of the table has been sent, so its changes until then are skipped. */
    FIRST,
    /** The copies may lack rows, but have been sent every delete. */
    AGAIN,
    /** The copies may hold rows that are gone, so a truncate comes first. */
    AFTER_TRUNCATE
  }

  /**
   * The tables of a snapshot.
   *
   * @param overlapsLog whether it is later than the place where the log is read on, as all are but
   *     a new slot's
   */
  public record Recent(Set<String> tables, boolean overlapsLog) {
    static final Recent NONE = new Recent(Set.of(), false);
  }

  /**
   * How the catalog looked.
   *
   * @param renamed the tables that were read under another name, and are not to be taken for new
   */
  public record Baseline(
      long horizon,
      @Nullable PublicationOptions publication,
      Map<String, Fingerprint> fingerprints,
      Map<Long, List<String>> labels,
      Set<Long> renamed) {}

  public Coverage {
    tables = Collections.unmodifiableSet(new TreeSet<>(tables));
    due = Collections.unmodifiableMap(new TreeMap<>(due));
    former = Collections.unmodifiableSet(new TreeSet<>(former));
  }

  /** These tables have had their snapshots, and nothing else is known. */
  public static Coverage of(Set<String> tables) {
    return new Coverage(tables, Map.of(), true, Recent.NONE, Set.of(), null);
  }

  /** With these snapshots due as well, once the log has been read up to now. */
  public Coverage needing(Map<String, Snapshot> more) {
    if (more.isEmpty()) {
      return this;
    }
    BinaryOperator<Snapshot> merge =
        (old, next) -> old == Snapshot.FIRST ? old : Collections.max(List.of(old, next));
    Map<String, Snapshot> all = new TreeMap<>(due);
    more.forEach((table, snapshot) -> all.merge(table, snapshot, merge));
    return new Coverage(tables, all, false, recent, former, baseline);
  }

  /** From here on rows are sent, so a snapshot that is cut short is no longer a first one. */
  public Coverage afterCatchingUp() {
    Map<String, Snapshot> begun = new TreeMap<>(due);
    begun.replaceAll((table, snapshot) -> Collections.max(List.of(snapshot, Snapshot.AGAIN)));
    return new Coverage(tables, begun, true, Recent.NONE, former, baseline);
  }

  public Coverage beforeSnapshots(boolean overlapsLog) {
    var next = new Recent(new TreeSet<>(due.keySet()), overlapsLog);
    return new Coverage(tables, afterCatchingUp().due, true, next, former, baseline);
  }

  public Coverage afterSnapshots() {
    return new Coverage(tables, Map.of(), true, recent, former, baseline);
  }

  /** The tables whose next changes in the log are in their snapshots already. */
  public Set<String> replayed() {
    return recent.overlapsLog ? recent.tables : Set.of();
  }

  /** Whether both have the same tables, which were defined alike and need the same. */
  public boolean hasSameTablesAs(Coverage other) {
    return due.equals(other.due)
        && baseline != null
        && other.baseline != null
        && baseline.fingerprints.equals(other.baseline.fingerprints);
  }

  @Nullable Fingerprint fingerprint(String table) {
    return baseline == null ? null : baseline.fingerprints.get(table);
  }
}
