package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Json;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.marks.Advance;
import io.cdcsink.internal.marks.Mark;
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
final class Ledger {
  private static final int SEGMENT_BYTES = 1_000;

  final String partition;
  private final Start start;
  private final long[] firstOffsets;
  private final Set<String> sinks;
  private final CarriedTables tables;
  private final Segment finished;
  private Segment last;
  private @Nullable Checkpoint committed;
  private boolean dropped;
  private boolean wasCaughtUp;

  /** How many of its changes wait to be tried again. */
  int waiting;

  // For lag, which other threads read. -1 until known.
  private volatile long finishedOffset = -1;
  private volatile long readOffset = -1;

  /** The last offset that records did not move, as a snapshot's or a transaction's do not. */
  private volatile long sharedOffset = Long.MIN_VALUE;

  /** The records that are not read yet are no older than this. */
  private Instant unreadSince;

  /** The records between two possible checkpoints. */
  final class Segment {
    /** How many records the run had read before it. */
    final long sequence;

    private final int records;

    private @Nullable Segment previous;
    private @Nullable Segment next;
    private int unfinished = 1; // held open until it is sealed
    private final int[] unfinishedBySink = new int[sinks.size()];
    private Instant time;
    private boolean dated;
    private @Nullable Position end;
    private Map<String, String> formatState = Map.of();
    private Json digests = tables.digests();

    private Segment(long sequence, int records, Instant readAt) {
      this.records = records;
      this.sequence = sequence;
      this.time = readAt;
    }

    Ledger ledger() {
      return Ledger.this;
    }

    /** Each record's share of the heap that the segment takes. */
    int bytesPerRecord() {
      return SEGMENT_BYTES / records;
    }

    /** Lag counts from the source time of its first change, or failing that from its reading. */
    void date(@Nullable Instant sourceTime) {
      if (!dated && sourceTime != null) {
        dated = true;
        time = sourceTime;
      }
    }

    /** Takes note of a decoded change that is on its way to the sinks. */
    void carry(Change decoded) {
      tables.saw(decoded);
    }

    void hold(int sink) {
      unfinished++;
      unfinishedBySink[sink]++;
    }

    void release(int sink) {
      unfinishedBySink[sink]--;
      release();
    }

    /** Ends the segment here. With no position, the checkpoint stays before it. */
    void seal(@Nullable Position position, Map<String, String> state) {
      end = position;
      formatState = state;
      digests = tables.digests();
      if (position != null) {
        sharedOffset = records > 0 && position.offset() == readOffset ? readOffset : sharedOffset;
        readOffset = position.offset();
      }
      if (dated && (time.isAfter(unreadSince) || !wasCaughtUp)) {
        unreadSince = time;
      }
      release();
    }

    /** A finished segment joins the one before it, so a stuck one holds no list behind it. */
    private void release() {
      if (--unfinished > 0) {
        return;
      }
      Segment before = requireNonNull(previous);
      if (end != null) {
        before.end = end;
        before.formatState = formatState;
        before.digests = digests;
      }
      before.next = next;
      if (next == null) {
        last = before;
      } else {
        next.previous = before;
      }
      if (finished.end != null) {
        finishedOffset = finished.end.offset();
      }
    }
  }

  Ledger(Start start, Set<String> sinks, Revision revision, Instant now) {
    this.partition = start.partition().name();
    this.start = start;
    this.sinks = sinks;
    tables = new CarriedTables(revision, start.checkpoint());
    firstOffsets = IntStream.range(0, sinks.size()).mapToLong(start::firstOffsetOf).toArray();
    finished = new Segment(0, 0, now);
    last = finished;
    unreadSince = now;
    finished.end = start.position();
    finished.formatState = start.formatState();
    finishedOffset = finished.end == null ? -1 : finished.end.offset();
    readOffset = finishedOffset;
  }

  String logId() {
    return start.partition().logId();
  }

  /** False for a record that is read again for another sink. */
  boolean isFor(int sink, SourceRecord record) {
    return record.offset() >= firstOffsets[sink];
  }

  /** Null if the sink keeps no marks. */
  @Nullable PartitionMark markOf(int sink) {
    return start.marks().get(sink);
  }

  /** Whether the sink's mark covers all that is finished. */
  boolean isMarked(int sink) {
    Mark mark = requireNonNull(markOf(sink)).mark();
    return finished.end == null
        || mark.offset() > finished.end.offset()
        || (finished.end.equals(mark.position())
            && finished.formatState.equals(mark.formatState()));
  }

  /** Whether the sink may have been sent changes that its mark does not cover. From any thread. */
  boolean hasReadPastMark(int sink) {
    PartitionMark own = markOf(sink);
    return own != null && (readOffset > own.mark().offset() || sharedOffset >= own.mark().offset());
  }

  Advance.Request markRequest(int sink, boolean canSendAgain) {
    return new Advance.Request(
        requireNonNull(markOf(sink)),
        finished.end,
        finished.formatState,
        () -> canSendAgain && hasReadPastMark(sink));
  }

  /** The offset up to which the sinks with no marks have finished; -1 if one is not finished. */
  long delivered() {
    for (Segment segment = finished.next; segment != null; segment = segment.next) {
      for (int sink = 0; sink < sinks.size(); sink++) {
        if (markOf(sink) == null && segment.unfinishedBySink[sink] > 0) {
          return -1;
        }
      }
    }
    return Math.max(Math.max(0, readOffset), start.delivered());
  }

  /** The one that a later owner would find. */
  @Nullable Checkpoint lastCommitted() {
    return committed != null ? committed : start.checkpoint();
  }

  /** Opens the next segment. The one before it must be sealed. */
  Segment open(List<SourceRecord> records, long sequence, Instant now) {
    if (finishedOffset < 0 && !records.isEmpty()) {
      finishedOffset = records.get(0).offset();
    }
    var segment = new Segment(sequence, records.size(), now);
    segment.previous = last;
    last.next = segment;
    last = segment;
    return segment;
  }

  /** The format's state at the checkpoint. */
  Map<String, String> formatState() {
    return finished.formatState;
  }

  boolean isDrained() {
    return finished.next == null;
  }

  /** The checkpoints that have moved since their last commit, by partition. */
  static Map<String, Checkpoint> uncommitted(List<Ledger> ledgers) {
    Map<String, Checkpoint> moved = new TreeMap<>();
    for (Ledger ledger : ledgers) {
      Checkpoint checkpoint = ledger.checkpoint();
      if (checkpoint != null && !checkpoint.equals(ledger.committed)) {
        moved.put(ledger.partition, checkpoint);
      }
    }
    return moved;
  }

  /** What is finished and marked in every sink. Null while that is behind the last checkpoint. */
  private @Nullable Checkpoint checkpoint() {
    var lowest = new Mark(finished.end, finished.formatState, Map.of());
    Map<String, String> references = new HashMap<>();
    int sink = 0;
    for (String name : sinks) {
      PartitionMark own = markOf(sink++);
      if (own != null) {
        Mark mark = own.mark();
        lowest = mark.offset() <= lowest.offset() ? mark : lowest;
        references.put(name, own.reference());
      }
    }
    Position position = lowest.position();
    return position == null || position.offset() < start.checkpointOffset()
        ? null
        : new Checkpoint(position, start.partition().logId(), lowest.formatState(), sinks)
            .withMarks(references)
            .withDigests(finished.digests);
  }

  void committed(Checkpoint checkpoint) {
    committed = checkpoint;
  }

  /** The partition has gone to another owner, so nothing waits for its changes any more. */
  void drop() {
    dropped = true;
  }

  boolean isDropped() {
    return dropped;
  }

  long lag(long endOffset) {
    long done = finishedOffset;
    return done < 0 ? 0 : Math.max(0, Math.max(endOffset, readOffset) - done);
  }

  /** Each sink's lag: the records that are not read yet, and its unfinished changes. */
  List<Lag> measure(long endOffset, Instant now) {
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
