package io.cdcsink.internal.engine;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * One sink's debt for one change that was read. Until it is settled, the change holds back its
 * partition's checkpoint and takes room in the buffer. It is settled exactly once.
 */
final class Receipt {
  private static final int OWN_BYTES = 48;

  private final Ledger.Segment segment;
  private final int sink;
  private final Tally.Account account;
  private final Load load;
  private @Nullable SourceRecord record;
  private int bytes;

  /** Set once another change has taken this one's place. */
  private @Nullable Fate fate;

  Receipt(Ledger.Segment segment, int sink, SourceRecord record, Tally.Account account, Load load) {
    this.segment = segment;
    this.sink = sink;
    this.record = record;
    this.account = account;
    this.load = load;
    bytes = record.size();
    segment.hold(sink);
    load.add(1, bytes);
  }

  Ledger ledger() {
    return segment.ledger();
  }

  /** About how many records the run had read before this one. */
  long sequence() {
    return segment.sequence;
  }

  int bytes() {
    return bytes;
  }

  /** Takes as much of the buffer as the change needs in this form, if that is more. */
  void weigh(Change change) {
    int needed = record == null ? 0 : Footprint.of(change, record.size());
    if (needed > bytes) {
      load.add(0, needed - bytes);
      bytes = needed;
    }
  }

  /** Null once the record's contents are no longer needed. */
  DeadLetter.@Nullable Original original() {
    return record == null ? null : new DeadLetter.Original(ledger().partition, record);
  }

  /** Another change stands for this one, which now only waits for that to finish. */
  void giveWay(Fate ownFate) {
    if (fate == null) {
      fate = ownFate;
    }
  }

  /**
   * From now on it takes only its own few bytes of the buffer. The room goes to other keys, so on
   * hot keys a change waits for longer, and more of them become one write.
   */
  void forgetRecord() {
    if (record != null) {
      int own = OWN_BYTES + segment.bytesPerRecord();
      load.add(-1, own - bytes);
      load.addRiders(1);
      bytes = own;
      record = null;
    }
  }

  void settle(Fate outcome) {
    account.count(fate == null || outcome == Fate.UNFINISHED ? outcome : fate);
    load.add(record == null ? 0 : -1, -bytes);
    load.addRiders(record == null ? -1 : 0);
    // An unfinished change keeps its hold, so that no checkpoint can pass it.
    if (outcome != Fate.UNFINISHED) {
      segment.release(sink);
    }
  }
}
