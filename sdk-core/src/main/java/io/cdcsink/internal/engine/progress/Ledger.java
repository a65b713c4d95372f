package io.cdcsink.internal.engine.progress;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.engine.metrics.Lag;
import io.cdcsink.internal.marks.Mark;
import io.cdcsink.internal.marks.MarkRound;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.internal.revision.CarriedTables;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.SourceRecord;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How far one partition is finished. Each page is a segment that counts its unfinished changes, and
 * the checkpoint is the end of the finished segments at the front (G1). Offsets are never counted,
 * so gaps in them need no special case.
 */
public final class Ledger {
  private final String partition;
  private final Start start;
  private final long[] firstOffsets;
  private final Set<String> sinks;
  private final CarriedTables tables;
  private final Segment finished;
  private Segment last;
  private @Nullable Checkpoint committed;
  private boolean dropped;
  private boolean wasCaughtUp;

  private int waiting;

  // For lag, which other threads read. -1 until known.
  private volatile long finishedOffset = -1;
  private volatile long readOffset = -1;

  /** The last offset that records did not move, as a snapshot's or a transaction's do not. */
  private volatile long sharedOffset = Long.MIN_VALUE;

  /** The records that are not read yet are no older than this. */
  private Instant unreadSince;

  Ledger(Start start, Set<String> sinks, Revision revision, Instant now) {
    this.partition = start.partition().name();
    this.start = start;
    this.sinks = sinks;
    tables = new CarriedTables(revision, start.checkpoint());
    firstOffsets = IntStream.range(0, sinks.size()).mapToLong(start::firstOffsetOf).toArray();
    finished = new Segment(this, sinks.size(), 0, 0, now);
    last = finished;
    unreadSince = now;
    Position position = start.position();
    if (position != null) {
      finished.end = new Segment.End(position, start.formatState(), tables.digests());
      finishedOffset = position.offset();
      readOffset = position.offset();
    }
  }

  public String partition() {
    return partition;
  }

  /** The tables whose changes the partition has carried to the sinks. */
  public CarriedTables tables() {
    return tables;
  }

  /** How many of the partition's changes wait to be tried again. */
  public int waiting() {
    return waiting;
  }

  public void addWaiting(int changes) {
    waiting += changes;
  }

  String logId() {
    return start.partition().logId();
  }

  /** False for a record that is read again for another sink. */
  public boolean isFor(int sink, SourceRecord record) {
    return record.offset() >= firstOffsets[sink];
  }

  /** Null if the sink keeps no marks. */
  public @Nullable PartitionMark markOf(int sink) {
    return start.marks().get(sink);
  }

  /** Whether the sink's mark covers all that is finished. */
  boolean isMarked(int sink) {
    Mark mark = requireNonNull(markOf(sink)).mark();
    Mark due = markAtEndOf(finished);
    return due.position() == null
        || mark.offset() > due.offset()
        || (due.position().equals(mark.position()) && due.formatState().equals(mark.formatState()));
  }

  private static Mark markAtEndOf(Segment segment) {
    Segment.End end = segment.end;
    return end == null
        ? new Mark(null, Map.of(), Map.of())
        : new Mark(end.position(), end.formatState(), Map.of());
  }

  /** Whether the sink may have been sent changes that its mark does not cover. From any thread. */
  public boolean hasReadPastMark(int sink) {
    PartitionMark own = markOf(sink);
    return own != null && (readOffset > own.mark().offset() || sharedOffset >= own.mark().offset());
  }

  MarkRound.Request markRequest(int sink, boolean canSendAgain) {
    Mark due = markAtEndOf(finished);
    return new MarkRound.Request(
        requireNonNull(markOf(sink)),
        due.position(),
        due.formatState(),
        () -> canSendAgain && hasReadPastMark(sink));
  }

  /** The offset up to which the sinks with no marks have finished; -1 if one is not finished. */
  public long delivered() {
    for (Segment segment = finished.next; segment != null; segment = segment.next) {
      for (int sink = 0; sink < sinks.size(); sink++) {
        if (markOf(sink) == null && segment.unfinishedBySink[sink] > 0) {
          return -1;
        }
      }
    }
    return Math.max(Math.max(0, readOffset), start.delivered());
  }

  /** The checkpoint that a later owner would find. */
  @Nullable Checkpoint lastCommitted() {
    return committed != null ? committed : start.checkpoint();
  }

  /** Opens the next segment. The one before it must be sealed. */
  public Segment open(List<SourceRecord> records, long sequence, Instant now) {
    if (finishedOffset < 0 && !records.isEmpty()) {
      finishedOffset = records.get(0).offset();
    }
    var segment = new Segment(this, sinks.size(), sequence, records.size(), now);
    segment.previous = last;
    last.next = segment;
    last = segment;
    return segment;
  }

  void readTo(long offset, int records) {
    sharedOffset = records > 0 && offset == readOffset ? offset : sharedOffset;
    readOffset = offset;
  }

  void readUntil(Instant sourceTime) {
    if (sourceTime.isAfter(unreadSince) || !wasCaughtUp) {
      unreadSince = sourceTime;
    }
  }

  /** A finished segment joins the previous segment, so a stuck segment holds no list behind it. */
  void finish(Segment segment) {
    Segment before = requireNonNull(segment.previous);
    if (segment.end != null) {
      before.end = segment.end;
    }
    before.next = segment.next;
    if (segment.next == null) {
      last = before;
    } else {
      segment.next.previous = before;
    }
    if (finished.end != null) {
      finishedOffset = finished.end.position().offset();
    }
  }

  /** Whether every sink has finished all the records before this offset. */
  public boolean hasFinished(long endOffset) {
    long earliest = start.partition().isReplayable() ? start.partition().earliest() : 0;
    return Math.max(finishedOffset, earliest) >= endOffset;
  }

  /** The offset before which one sink has finished every record; -1 until that is known. */
  public long finishedBy(int sink) {
    long offset = finishedOffset;
    for (Segment next = finished.next;
        next != null && next.unfinishedBySink[sink] == 0 && next.end != null;
        next = next.next) {
      offset = next.end.position().offset();
    }
    return offset;
  }

  /** -1 until it is known. */
  public long readOffset() {
    return readOffset;
  }

  public boolean isDrained() {
    return finished.next == null;
  }

  /** The checkpoints that have moved since their last commit, by partition. */
  public static Map<String, Checkpoint> uncommitted(List<Ledger> ledgers) {
    Map<String, Checkpoint> moved = new TreeMap<>();
    for (Ledger ledger : ledgers) {
      Checkpoint checkpoint = ledger.checkpoint();
      if (checkpoint != null && !checkpoint.equals(ledger.committed)) {
        moved.put(ledger.partition(), checkpoint);
      }
    }
    return moved;
  }

  /**
   * The position up to which every sink has finished and marked the records. Null while that is
   * behind the last checkpoint.
   */
  private @Nullable Checkpoint checkpoint() {
    Mark lowest = markAtEndOf(finished);
    Map<String, String> references = new HashMap<>();
    int sink = 0;
    for (String name : sinks) {
      PartitionMark own = markOf(sink);
      if (own != null) {
        // Positions can share an offset, so a current mark must not displace one that is behind.
        Mark mark = own.mark();
        lowest = mark.offset() <= lowest.offset() && !isMarked(sink) ? mark : lowest;
        references.put(name, own.reference());
      }
      sink++;
    }
    Position position = lowest.position();
    return position == null || finished.end == null || position.offset() < start.checkpointOffset()
        ? null
        : new Checkpoint(position, start.partition().logId(), lowest.formatState(), sinks)
            .withMarks(references)
            .withDigests(finished.end.digests());
  }

  void committed(Checkpoint checkpoint) {
    committed = checkpoint;
  }

  /** The partition has gone to another owner, so nothing waits for its changes any more. */
  public void drop() {
    dropped = true;
  }

  public boolean isDropped() {
    return dropped;
  }

  public long lag(long endOffset) {
    long done = finishedOffset;
    return done < 0 ? 0 : Math.max(0, Math.max(endOffset, readOffset) - done);
  }

  /** Each sink's lag: the records that are not read yet, and its unfinished changes. */
  public List<Lag> measure(long endOffset, Instant now) {
    long unread = readOffset < 0 ? 0 : Math.max(0, endOffset - readOffset);
    if (unread == 0) {
      // An end of 0 may only be one that the source has not told yet.
      wasCaughtUp |= endOffset > 0;
      unreadSince = now;
    }
    Lag[] lags = new Lag[sinks.size()];
    Arrays.fill(lags, unread == 0 ? Lag.NONE : new Lag(unread, unreadSince));
    for (Segment segment = finished.next; segment != null; segment = segment.next) {
      for (int sink = 0; sink < lags.length; sink++) {
        if (segment.unfinishedBySink[sink] > 0) {
          lags[sink] = lags[sink].plus(new Lag(segment.unfinishedBySink[sink], segment.time));
        }
      }
    }
    return List.of(lags);
  }
}
