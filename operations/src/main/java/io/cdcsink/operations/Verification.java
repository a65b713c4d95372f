package io.cdcsink.operations;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Verify} found. Immutable. It can gain components, so do not construct it.
 *
 * @param records how many were read up to the checkpoints, or how many of the source database's
 *     rows
 * @param copies by sink, in the pipeline's order
 * @param caveats what could not be judged, and why
 */
public record Verification(long records, Map<String, CopyReport> copies, List<String> caveats) {

  /** Whether no wrong row was found, or none is left. */
  public boolean isClean() {
    return copies().values().stream().allMatch(copy -> copy.left() == 0);
  }

  /**
   * One sink's rows, as they were before any repair.
   *
   * @param expected the rows that the log or the source says it should hold
   * @param missing rows that it should hold and does not
   * @param different rows with a wrong column
   * @param extra rows that it should not hold
   * @param inFlight rows that are not as expected, but have a newer change past the checkpoint
   * @param expired rows that are absent from a cache, which is no fault
   * @param unjudged rows that may come from another source table, or from records that the log no
   *     longer has or that cannot be read
   * @param repaired how many of the missing, different and extra rows have been put right
   * @param examples up to ten of each kind
   */
  public record CopyReport(
      long expected,
      long missing,
      long different,
      long extra,
      long inFlight,
      long expired,
      long unjudged,
      long repaired,
      List<Difference> examples) {

    /** The wrong rows that are still there. */
    public long left() {
      return missing() + different() + extra() - repaired();
    }
  }

  /** How a row is wrong. */
  public enum Kind {
    /** The log has it, and the copy does not. */
    MISSING,
    /** Both have it, with different columns. */
    DIFFERENT,
    /** The copy has it, and the log does not. */
    EXTRA
  }

  /**
   * One wrong row.
   *
   * @param kind how it is wrong
   * @param table its table; null for an extra row of which the log knows nothing
   * @param key its key's id, or with no table what the destination calls it
   * @param columns those that differ
   */
  public record Difference(Kind kind, @Nullable String table, String key, List<String> columns) {}
}
