package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.metrics.ChangeCounts;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.progress.Segment;
import io.cdcsink.source.SourceRecord;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One sink's receipt for one page. Each change on the receipt holds back the page's checkpoint and
 * takes room in the sink's buffer, until the change is settled.
 */
public final class Receipt {
  private final Segment segment;
  private final int sink;
  private final ChangeCounts counts;
  private final BufferCounter load;

  Receipt(Segment segment, int sink, ChangeCounts counts, BufferCounter load) {
    this.segment = segment;
    this.sink = sink;
    this.counts = counts;
    this.load = load;
  }

  /** Adds a change, which must then be offered to the sink's buffer. */
  public Pending add(RowId id, Change change, SourceRecord record, int bytes) {
    return new Pending(id, change, record, bytes, this, open(change, bytes));
  }

  /** Adds a change that the pipeline's own steps have dropped, which is settled at once. */
  public void addFiltered(Change change) {
    counts.read(change).count(Disposition.FILTERED, 1);
  }

  /** Adds a change (null if undecodable) that failed before the sinks. The result settles it. */
  public Consumer<Disposition> addFailed(@Nullable Change change, SourceRecord record) {
    ChangeCounts.Account account = open(change, record.size());
    return disposition -> {
      load.add(-1, -record.size());
      settle(account, disposition, 1);
    };
  }

  private ChangeCounts.Account open(@Nullable Change change, int bytes) {
    segment.hold(sink, 1);
    load.add(1, bytes);
    return counts.read(change);
  }

  void settle(ChangeCounts.Account account, Disposition disposition, int changes) {
    account.count(disposition, changes);
    // An unfinished change keeps its hold, so that no checkpoint can pass it.
    if (disposition != Disposition.UNFINISHED) {
      segment.release(sink, changes);
    }
  }

  /** Hands changes to an earlier page of the partition, which no checkpoint can pass either. */
  void moveTo(Receipt earlier, int changes) {
    earlier.segment.hold(sink, changes);
    segment.release(sink, changes);
  }

  /** Keeps the checkpoint before this page for changes that are settled, but only staged. */
  void hold(int changes) {
    segment.hold(sink, changes);
  }

  void release(int changes) {
    segment.release(sink, changes);
  }

  BufferCounter load() {
    return load;
  }

  Ledger ledger() {
    return segment.ledger();
  }

  long sequence() {
    return segment.sequence();
  }
}
