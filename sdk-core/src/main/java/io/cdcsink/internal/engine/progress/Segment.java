package io.cdcsink.internal.engine.progress;

import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Position;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The records between two possible checkpoints, which begin as one page. A segment counts its
 * unfinished changes, and is a link in its {@link Ledger}'s list.
 */
public final class Segment {
  private final Ledger ledger;
  private final long sequence;
  private final int records;
  private int unfinished = 1; // held open until it is sealed
  private boolean dated;
  final int[] unfinishedBySink;
  @Nullable Segment previous;
  @Nullable Segment next;

  /** Lag counts from the source time of the first change, or failing that from the reading. */
  Instant time;

  /** Null if no checkpoint may fall after this segment. */
  @Nullable End end;

  /** The contents of a checkpoint at the end of a segment. */
  record End(Position position, Map<String, String> formatState, Json digests) {}

  Segment(Ledger ledger, int sinks, long sequence, int records, Instant readAt) {
    this.ledger = ledger;
    this.sequence = sequence;
    this.records = records;
    unfinishedBySink = new int[sinks];
    time = readAt;
  }

  public Ledger ledger() {
    return ledger;
  }

  /** How many records the run had read before this segment. */
  public long sequence() {
    return sequence;
  }

  public void date(@Nullable Instant sourceTime) {
    if (!dated && sourceTime != null) {
      dated = true;
      time = sourceTime;
    }
  }

  /** Keeps the checkpoint before this segment until the sink's changes are released. */
  public void hold(int sink, int changes) {
    unfinished += changes;
    unfinishedBySink[sink] += changes;
  }

  public void release(int sink, int changes) {
    unfinishedBySink[sink] -= changes;
    countDown(changes);
  }

  /** Ends the segment here. With no position, the checkpoint stays before the segment. */
  public void seal(@Nullable Position position, Map<String, String> formatState) {
    if (position != null) {
      end = new End(position, formatState, ledger.tables().digests());
      ledger.readTo(position.offset(), records);
    }
    if (dated) {
      ledger.readUntil(time);
    }
    countDown(1);
  }

  private void countDown(int changes) {
    unfinished -= changes;
    if (unfinished == 0) {
      ledger.finish(this);
    }
  }
}
