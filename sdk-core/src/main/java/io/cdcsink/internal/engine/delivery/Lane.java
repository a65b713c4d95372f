package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Guard;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished changes of some keys, in order. A lane decides what the next batch holds, and does
 * no I/O. A key whose change failed is held, with its later changes, while the other keys go on.
 */
final class Lane {
  private final Delivery limits;
  private final int index;
  private final boolean oneChangePerKey;
  private final Deque<Pending> ready = new ArrayDeque<>();
  private final Map<RowId, Pending> newest = new HashMap<>();
  private final Map<RowId, Hold> held = new LinkedHashMap<>();
  private final Deque<RowId> due = new ArrayDeque<>();

  /** The changes and holds of the keys whose home is another lane, by the hash that picks it. */
  private final Map<Integer, Integer> guests = new HashMap<>();

  /** The sizes of the next batches, while a failed one is being halved. */
  private final Deque<Integer> halves = new ArrayDeque<>();

  private boolean retriedLast;
  private int size;
  private int waiting;

  /** A key's held changes, and how many backoffs and dead letters they wait for. */
  private static final class Hold {
    final List<Pending> changes = new ArrayList<>();
    int waits;
  }

  Lane(Delivery limits, int index, boolean oneChangePerKey) {
    this.limits = limits;
    this.index = index;
    this.oneChangePerKey = oneChangePerKey;
  }

  @Nullable Pending newest(RowId id) {
    return newest.get(id);
  }

  void add(Pending pending) {
    newest.put(pending.id(), pending);
    ready.add(pending);
    count(pending, 1);
  }

  private void count(Pending pending, int change) {
    size += change;
    countIfGuest(pending.id(), change);
  }

  private void countIfGuest(RowId id, int change) {
    if (id.homeLane(limits.lanes()) != index) {
      guests.merge(id.hashCode(), change, (was, by) -> was + by == 0 ? null : was + by);
    }
  }

  /** Whether a key's next change must come here, wherever its home is. */
  boolean hosts(RowId id) {
    return !guests.isEmpty() && guests.containsKey(id.hashCode());
  }

  /** Whether the lane has no change, and holds no key. */
  boolean isIdle() {
    return size == 0 && held.isEmpty();
  }

  /** Whether a batch could leave now. */
  boolean hasReady() {
    return !ready.isEmpty() || !due.isEmpty();
  }

  int readyCount() {
    return ready.size();
  }

  boolean hasRoomInNextBatch() {
    return ready.size() < limits.batchRecords();
  }

  /** Whether each change in the lane has failed before, or is held behind one that has. */
  boolean isOnlyWaiting() {
    return size == waiting;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean hasWaiting() {
    return waiting > 0;
  }

  /** Takes the next batch, which is empty if nothing is ready. */
  List<Pending> take(int most) {
    Integer half = halves.poll();
    // Retries and new changes take turns, so that neither starves the other.
    if (half == null) {
      retriedLast = !due.isEmpty() && (ready.isEmpty() || !retriedLast);
      for (int i = 0; retriedLast && i < limits.batchRecords() && !due.isEmpty(); i++) {
        endHold(due.remove());
      }
    }
    int maxRecords = half != null ? half : most;
    List<Pending> batch = new ArrayList<>();
    // Nearly always each key has one change here, and no set is needed to tell.
    Set<RowId> keys = oneChangePerKey && size > newest.size() ? new HashSet<>() : null;
    long bytes = 0;
    for (Pending next; batch.size() < maxRecords && (next = ready.peek()) != null; ready.remove()) {
      Hold behind = held.isEmpty() ? null : held.get(next.id());
      if (behind != null) {
        behind.changes.add(markWaiting(next));
        continue;
      }
      boolean repeatsKey = keys != null && !keys.add(next.id());
      bytes += next.bytes();
      if (!batch.isEmpty() && (bytes > limits.batchBytes() || repeatsKey)) {
        break;
      }
      next.inFlight = true;
      batch.add(next);
    }
    return batch;
  }

  private void endHold(RowId id) {
    Hold hold = held.get(id);
    if (hold != null && hold.waits == 0) {
      held.remove(id);
      countIfGuest(id, -1);
      putBack(hold.changes);
    }
  }

  /** Takes note that the sink has answered for a batch, or never will. */
  void endFlight(List<Pending> batch) {
    for (Pending pending : batch) {
      pending.inFlight = false;
    }
  }

  /** Returns changes to the front, in their order. */
  void putBack(List<Pending> changes) {
    for (int i = changes.size() - 1; i >= 0; i--) {
      ready.addFirst(changes.get(i));
    }
  }

  /** Returns a batch that failed whole, to be sent again in two halves. */
  void split(List<Pending> batch) {
    putBack(batch);
    halves.push(batch.size() - batch.size() / 2);
    halves.push(batch.size() / 2);
  }

  /** Holds a failed change back, with its key's later changes, until the result is run. */
  Runnable holdForRetry(Pending failed) {
    Runnable endWait = holdKey(failed.id());
    requireNonNull(held.get(failed.id())).changes.add(markWaiting(failed));
    return endWait;
  }

  /**
   * Holds a key's changes back until the result is run, and every other wait of the key has ended.
   */
  Runnable holdKey(RowId id) {
    if (!held.containsKey(id)) {
      countIfGuest(id, 1);
    }
    Hold hold = held.computeIfAbsent(id, first -> new Hold());
    hold.waits++;
    return () -> {
      if (--hold.waits == 0) {
        due.add(id);
      }
    };
  }

  private Pending markWaiting(Pending pending) {
    if (pending.waitingIn == null) {
      pending.waitingIn = pending.ledger();
      pending.waitingIn.addWaiting(1);
      waiting++;
    }
    return pending;
  }

  /** Whether a whole newer row has come that makes the failed change needless. */
  boolean canSupersede(Pending failed) {
    Pending successor = newest.get(failed.id());
    return oneChangePerKey
        && successor != null
        && successor != failed
        && !successor.change().isPartial()
        && !Guard.of(failed.newest().change()).refuses(successor.change());
  }

  /** Drops a change that {@link #canSupersede} allows. */
  void supersede(Pending failed) {
    Pending successor = requireNonNull(newest.get(failed.id()));
    successor.setAttempts(failed.attempts());
    successor.absorb(failed, Disposition.SUPERSEDED);
    remove(failed);
  }

  /** Forgets a change that has left its queue, and puts its followers first in line. */
  void finish(Pending pending, Predicate<Change> mayMerge) {
    remove(pending);
    Pending next = pending.takeFollowers(mayMerge);
    if (next != null) {
      newest.putIfAbsent(next.id(), next);
      ready.addFirst(next);
      count(next, 1);
    }
  }

  private void remove(Pending pending) {
    count(pending, -1);
    newest.remove(pending.id(), pending);
    if (pending.waitingIn != null) {
      pending.waitingIn.addWaiting(-1);
      waiting--;
    }
  }

  /** Whether a held change matches. */
  boolean holds(Predicate<Pending> which) {
    return held.values().stream().flatMap(hold -> hold.changes.stream()).anyMatch(which);
  }

  /** Gives back to the source the changes that match and are not in flight. */
  void abandon(Predicate<Pending> which) {
    extract(which, pending -> pending.settle(Disposition.UNFINISHED));
  }

  /** Hands over the changes that match and are not in flight. */
  void extract(Predicate<Pending> which, Consumer<Pending> taker) {
    Predicate<Pending> taken =
        pending -> {
          boolean match = which.test(pending);
          if (match) {
            remove(pending);
            taker.accept(pending);
          }
          return match;
        };
    held.values().forEach(hold -> hold.changes.removeIf(taken));
    ready.removeIf(taken);
  }
}
