package io.cdcsink.crashtest.check;

import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads one copy round and round while faults go on. A key must never go back, nor be behind a
 * change that a checkpoint has passed.
 */
public final class Watcher {
  private static final int PAGE = 250;

  private final String name;
  private final Copy copy;
  private final History history;
  private final Findings findings;

  /** By key: the oldest change that agrees with all that was read. */
  private final int[] seen;

  /** By key: the newest change that a checkpoint has passed. */
  private final int[] passed;

  private final AtomicLong reads = new AtomicLong();
  private int from;
  private boolean refilling;

  public Watcher(String name, Copy copy, History history, Findings findings) {
    this.name = name;
    this.copy = copy;
    this.history = history;
    this.findings = findings;
    seen = new int[history.keys()];
    passed = new int[history.keys()];
  }

  /**
   * Reads the next page of keys, unless the copy is down.
   *
   * @param isPassed whether a checkpoint passed a change before this call
   */
  public synchronized void look(IntPredicate isPassed) {
    int to = Math.min(history.keys(), from + PAGE);
    Map<Integer, Item> rows;
    try {
      rows = copy.read(from, to);
    } catch (Exception down) {
      return;
    }
    for (int key = from; key < to; key++) {
      for (int next = history.next(key, passed[key]);
          next != 0 && isPassed.test(next);
          next = history.next(key, next)) {
        passed[key] = next;
      }
      Item row = rows.get(key);
      if (row == null) {
        sawNoRow(key);
      } else {
        saw(key, row);
      }
    }
    reads.addAndGet(to - from);
    from = to % history.keys();
  }

  private void saw(int key, Item row) {
    int rev = row.rev();
    if (rev < 1 || rev > history.changes() || row.id() != key || !row.equals(history.item(rev))) {
      report(Violation.WRONG, key, row);
      return;
    }
    if (refilling) {
      return;
    }
    if (rev < seen[key]) {
      report(history.isAbsent(seen[key]) ? Violation.RESURRECTED : Violation.ROLLED_BACK, key, row);
    } else if (rev < passed[key]) {
      report(Violation.LOST, key, row);
    }
    seen[key] = rev;
  }

  private void sawNoRow(int key) {
    if (refilling) {
      return;
    }
    int change = Math.max(seen[key], passed[key]);
    while (!history.isAbsent(change)) {
      change = history.next(key, change);
      if (change == 0) {
        report(Violation.LOST, key, null);
        return;
      }
    }
    seen[key] = change;
  }

  private void report(Violation violation, int key, @Nullable Item row) {
    findings.add(
        violation,
        "at %s %s had %s for key %d, after change %d was seen and %d was committed"
            .formatted(Instant.now(), name, row, key, seen[key], passed[key]));
  }

  /**
   * For a server that shows a write before it acknowledges it, and has crashed: it may have dropped
   * those. What a checkpoint has passed must still be there.
   */
  public synchronized void forgetUnacknowledged() {
    Arrays.setAll(seen, key -> Math.min(seen[key], passed[key]));
  }

  /**
   * While the copy is refilled, a row may be missing or old, but must be one that the source had.
   * Afterwards, what a checkpoint has passed must be there again.
   */
  public synchronized void setRefilling(boolean value) {
    refilling = value;
    forgetUnacknowledged();
  }

  /** How many times a key was read. */
  public long reads() {
    return reads.get();
  }
}
