package io.cdcsink.debezium.internal.engine;

import io.cdcsink.debezium.internal.catalog.Coverage.Snapshot;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Gathers one engine's events into pages, and knows the place in the log after each. */
public final class Pager {
  private static final int PAGE_BYTES = 1 << 20;

  private final LongSupplier start;
  private final LongFunction<List<SourceRecord>> opening;
  private final @Nullable ChangeFilter filter;
  private final long until;
  private final Records converter = new Records();
  private List<SourceRecord> records = new ArrayList<>();
  private long bytes;
  private long lsn = -1;
  private volatile boolean ended;

  /**
   * A page.
   *
   * @param needed the snapshots that its changes call for
   * @param last whether the engine has read its part
   */
  public record Cut(
      List<SourceRecord> records, long lsn, Map<String, Snapshot> needed, boolean last) {}

  private Pager(
      LongSupplier start,
      LongFunction<List<SourceRecord>> opening,
      @Nullable ChangeFilter filter,
      long until) {
    this.start = start;
    this.opening = opening;
    this.filter = filter;
    this.until = until;
  }

  /**
   * It ends with the snapshot. {@code start} is asked at the first event, when the slot exists, and
   * {@code opening} gives the records that go before the rows.
   */
  public static Pager ofSnapshot(LongSupplier start, LongFunction<List<SourceRecord>> opening) {
    return new Pager(start, opening, null, Long.MAX_VALUE);
  }

  /** It ends with the first transaction that commits after {@code until}. */
  public static Pager ofStream(long start, long until, ChangeFilter filter) {
    return new Pager(() -> start, lsn -> List.of(), filter, until);
  }

  /** True at the first event. A page cut then makes a checkpoint before any row is written. */
  boolean begin() {
    if (lsn >= 0) {
      return false;
    }
    lsn = start.getAsLong();
    records.addAll(opening.apply(lsn));
    return true;
  }

  public void add(org.apache.kafka.connect.source.SourceRecord event) {
    Map<String, ?> offset = event.sourceOffset();
    boolean isChange = !Records.isBookkeeping(event);
    if (filter != null) {
      // Transactions come in commit order, so all up to this commit have come.
      lsn = Math.max(lsn, number(offset, "lsn_commit"));
      ended = lsn > until;
      if (isChange && !ended && filter.passes(event, lsn)) {
        keep(event, number(offset, "lsn"));
      } else if (ended) {
        filter.end();
      }
    } else if (offset.containsKey("snapshot") && isChange) {
      // A second snapshot is later than the slot, yet the log is read on from the slot, or a row
      // deleted between the two would stay in the copy. Those changes must outrank its rows.
      Records.stamp(event, lsn);
      keep(event, lsn);
    } else {
      ended =
          !offset.containsKey("snapshot") || Boolean.TRUE.equals(offset.get("snapshot_completed"));
    }
  }

  private void keep(org.apache.kafka.connect.source.SourceRecord event, long offset) {
    SourceRecord record = converter.convert(event, offset);
    records.add(record);
    bytes += record.size();
  }

  static long number(Map<String, ?> offset, String name) {
    return offset.get(name) instanceof Number number ? number.longValue() : 0;
  }

  boolean isFull() {
    return bytes >= PAGE_BYTES;
  }

  /** Called from any thread. */
  boolean hasEnded() {
    return ended;
  }

  Cut cut() {
    var page = new Cut(records, lsn, filter == null ? Map.of() : filter.needed(), ended);
    records = new ArrayList<>();
    bytes = 0;
    return page;
  }
}
