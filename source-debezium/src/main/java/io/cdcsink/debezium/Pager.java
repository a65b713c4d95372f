package io.cdcsink.debezium;

import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers one engine's events into pages, and knows the position after each. */
final class Pager {
  private static final int PAGE_BYTES = 1 << 20;

  private final String partition;
  private final Supplier<Progress> start;
  private final @Nullable Set<String> tablesAfterSnapshot;
  private final Records converter = new Records();
  private List<SourceRecord> records = new ArrayList<>();
  private long bytes;
  private @Nullable Progress progress;
  private volatile boolean ended;

  private Pager(
      String partition, Supplier<Progress> start, @Nullable Set<String> tablesAfterSnapshot) {
    this.partition = partition;
    this.start = start;
    this.tablesAfterSnapshot = tablesAfterSnapshot;
  }

  /** It ends with the snapshot. {@code start} is asked at the first event, when the slot exists. */
  static Pager ofSnapshot(String partition, Supplier<Progress> start, Set<String> tablesAfter) {
    return new Pager(partition, start, tablesAfter);
  }

  static Pager ofStream(String partition, Progress start) {
    return new Pager(partition, () -> start, null);
  }

  void add(org.apache.kafka.connect.source.SourceRecord event) {
    Progress now = progress();
    Map<String, ?> offset = event.sourceOffset();
    if (tablesAfterSnapshot == null) {
      keep(event, number(offset, "lsn"));
      // Transactions come in commit order, so all up to this commit have come.
      progress = new Progress(Math.max(now.lsn(), number(offset, "lsn_commit")), now.tables());
    } else if (offset.containsKey("snapshot") && !Records.isBookkeeping(event)) {
      // A second snapshot is later than the slot, yet the log is read on from the slot, or a row
      // deleted between the two would stay in the copy. Those changes must outrank its rows.
      Records.stamp(event, now.lsn());
      keep(event, now.lsn());
    } else if (!offset.containsKey("snapshot")
        || Boolean.TRUE.equals(offset.get("snapshot_completed"))) {
      progress = new Progress(now.lsn(), tablesAfterSnapshot);
      ended = true;
    }
  }

  private void keep(org.apache.kafka.connect.source.SourceRecord event, long lsn) {
    if (!Records.isBookkeeping(event)) {
      SourceRecord record = converter.convert(event, lsn);
      records.add(record);
      bytes += record.size();
    }
  }

  private static long number(Map<String, ?> offset, String name) {
    return offset.get(name) instanceof Number number ? number.longValue() : 0;
  }

  private Progress progress() {
    if (progress == null) {
      progress = start.get();
    }
    return progress;
  }

  boolean isFull() {
    return bytes >= PAGE_BYTES;
  }

  /** Called from any thread. */
  boolean hasEnded() {
    return ended;
  }

  Page cut() {
    var page = new Page(partition, records, progress().position());
    records = new ArrayList<>();
    bytes = 0;
    return page;
  }
}
