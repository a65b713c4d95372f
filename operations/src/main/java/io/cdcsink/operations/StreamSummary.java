package io.cdcsink.operations;

import io.cdcsink.change.Operation;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What {@link Inspect} found in a stream. It holds keys, but no other row contents. Immutable. It
 * can gain components, so do not construct it.
 *
 * @param records how many were read
 * @param skipped records that held no row change, such as heartbeats
 * @param formats by topic
 * @param undecodable how many records could not be read, by reason
 * @param tables by their whole names
 * @param timeline the changes by source time, in at most 60 periods of one length
 * @param staleExamples up to ten
 * @param matches by name, how many different changes met each condition; replays count once
 */
public record StreamSummary(
    long records,
    long skipped,
    Map<String, String> formats,
    Map<String, Long> undecodable,
    Map<String, TableSummary> tables,
    List<Period> timeline,
    List<StaleChange> staleExamples,
    Map<String, Long> matches) {

  /**
   * One table's changes.
   *
   * @param operations every change that arrived, replayed and stale ones too
   * @param keyless changes with no key, which cannot be ordered
   * @param replayed changes with the same version as the newest that their key had had
   * @param stale changes with a lower version than that
   * @param rows how many the table has at the end
   * @param rolledBack rows that arrival order leaves older than they should be
   * @param resurrected deleted rows that arrival order brings back
   * @param lost rows that arrival order leaves deleted
   */
  public record TableSummary(
      Map<Operation, Long> operations,
      long keyless,
      long replayed,
      long stale,
      long rows,
      long rolledBack,
      long resurrected,
      long lost) {

    /** How many changes arrived. */
    public long changes() {
      return operations().values().stream().mapToLong(Long::longValue).sum();
    }

    /** The rows that a consumer would end up with wrong if it applied changes as they arrive. */
    public long wrongRows() {
      return rolledBack() + resurrected() + lost();
    }
  }

  /**
   * The changes that were made in one period.
   *
   * @param start when it begins
   * @param length how long it lasts
   * @param operations how many changes there were of each kind
   */
  public record Period(Instant start, Duration length, Map<Operation, Long> operations) {}

  /**
   * A change that arrived after a newer one.
   *
   * @param position where its record is in the source
   * @param table its table's whole name
   * @param key its key's id
   * @param version its own version
   * @param newerVersion the version that had arrived before it
   */
  public record StaleChange(
      String position, String table, String key, String version, String newerVersion) {}
}
