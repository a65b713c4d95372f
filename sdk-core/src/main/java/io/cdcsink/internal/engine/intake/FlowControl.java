package io.cdcsink.internal.engine.intake;

import io.cdcsink.internal.engine.delivery.LaneState;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.runtime.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** The one place that answers "read more?" and "send now?" (G6). */
public final class FlowControl {
  /** Reading pauses when any sink's buffer is this full. */
  private static final double FULL = 1;

  /** Changes that wait for another topic get room of their own, so that the topic can be read. */
  private static final double FULL_OF_WAITING = 2;

  /** From here on, the partitions whose changes wait are paused, so that the others catch up. */
  private static final double CROWDED = 0.5;

  /** A partition is crowding if it has this share of the waiting changes of the worst partition. */
  private static final double CROWDING_SHARE = 0.1;

  /** A source is read one answer ahead of decoding, unless that answer is larger than this. */
  private static final long READ_AHEAD_BYTES = 8 << 20;

  /** Keys repeat if there are this many replaced changes for each change that is ready. */
  private static final double REPEATING = 0.125;

  /** Gathering ends when the buffer is this full, so that reading need not pause. */
  private static final double GATHERED = 0.9;

  private static final Duration LONGEST_GATHERING = Duration.ofMillis(500);

  /** Where lag is not known, an answer with this share of a batch shows a backlog, for a moment. */
  private static final double LARGE_ANSWER = 0.25;

  private static final Duration LONGEST_GAP_IN_BACKLOG = Duration.ofMillis(50);

  private final List<SinkBuffer> sinks;
  private final Loop loop;
  private final int batchRecords;
  private Disposable backlog = Disposables.disposed();

  public FlowControl(List<SinkBuffer> sinks, Loop loop) {
    this.sinks = sinks;
    this.loop = loop;
    batchRecords = sinks.stream().mapToInt(FlowControl::batchRecords).min().orElse(1);
  }

  /** Read more? Yes if every sink has room, and some sink would gain by more changes. */
  boolean shouldRead() {
    boolean wanted = false;
    for (SinkBuffer sink : sinks) {
      if (sink.isForgetting() || !hasRoom(sink)) {
        return false;
      }
      wanted = wanted || wantsMore(sink);
    }
    return wanted;
  }

  /** Whether to fetch while an earlier answer is decoded. Pausing a partition must act at once. */
  boolean shouldReadAhead(long undispatchedBytes) {
    return undispatchedBytes <= READ_AHEAD_BYTES
        && sinks.stream().noneMatch(FlowControl::hasWaiting);
  }

  /** The partitions to leave alone in the next read; never all of them. */
  Set<String> partitionsToPause(Supplier<List<Ledger>> owned) {
    if (sinks.stream().noneMatch(sink -> hasWaiting(sink) && sink.use().fullness() >= CROWDED)) {
      return Set.of();
    }
    List<Ledger> ledgers = owned.get();
    int most = ledgers.stream().mapToInt(Ledger::waiting).max().orElse(0);
    Set<String> crowding =
        ledgers.stream()
            .filter(ledger -> ledger.waiting() > most * CROWDING_SHARE)
            .map(Ledger::partition)
            .collect(Collectors.toUnmodifiableSet());
    return crowding.size() == ledgers.size() ? Set.of() : crowding;
  }

  /**
   * Send how many now? A whole batch, except in a backlog whose keys repeat. There a lane gathers
   * changes for a while, since a change that waits may be replaced by a newer one, which saves a
   * write. A buffer that fills meanwhile gives up only enough to make room.
   */
  public ToIntFunction<LaneState> howManyToSend(SinkBuffer sink) {
    int whole = batchRecords(sink);
    if (backlog.isDisposed() || sink.hasTruncate() || !keysRepeat(sink)) {
      return lane -> whole;
    } else if (sink.use().fullness() >= GATHERED) {
      int room = (int) Math.ceil(sink.route().delivery().bufferRecords() * (FULL - GATHERED));
      return lane -> Math.min(whole, room);
    }
    Instant now = loop.now();
    return lane -> lane.lastWriteEnded().plus(LONGEST_GATHERING).isAfter(now) ? 0 : whole;
  }

  /** Takes note of an answer of the source, and of how many records are known to lie behind it. */
  void sourceAnswered(int records, long unread) {
    endBacklog();
    if (unread >= batchRecords) {
      backlog = loop.after(LONGEST_GATHERING, this::endBacklog);
    } else if (records > batchRecords * LARGE_ANSWER) {
      backlog = loop.after(LONGEST_GAP_IN_BACKLOG, this::endBacklog);
    }
  }

  void endBacklog() {
    backlog.dispose();
  }

  private static boolean hasRoom(SinkBuffer sink) {
    double fullness = sink.use().fullness();
    return fullness < FULL
        || (fullness < FULL_OF_WAITING
            && hasWaiting(sink)
            && sink.lanes().stream().allMatch(LaneState::isOnlyWaiting));
  }

  /**
   * Beyond a full next batch for each lane, more changes are only work for the garbage collector,
   * unless keys repeat. In an outage the buffer fills, so that its gauge shows why reading pauses.
   */
  private static boolean wantsMore(SinkBuffer sink) {
    for (LaneState lane : sink.lanes()) {
      if (lane.readyCount() < batchRecords(sink) || lane.isInOutage()) {
        return true;
      }
    }
    return keysRepeat(sink);
  }

  private static boolean keysRepeat(SinkBuffer sink) {
    return sink.use().replaced()
        > REPEATING * sink.lanes().stream().mapToInt(LaneState::readyCount).sum();
  }

  private static boolean hasWaiting(SinkBuffer sink) {
    return sink.lanes().stream().anyMatch(LaneState::hasWaiting);
  }

  private static int batchRecords(SinkBuffer sink) {
    return sink.route().delivery().batchRecords();
  }
}
