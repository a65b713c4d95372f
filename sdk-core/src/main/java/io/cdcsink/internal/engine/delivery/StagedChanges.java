package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.sink.Staging;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Keeps checkpoints before the changes that a sink has only staged (G1), and decides when the sink
 * commits. The changes themselves have left the buffer. It does nothing for other sinks.
 */
final class StagedChanges {
  private static final double COMMIT_AT = 1;
  private static final double PAUSE_AT = 2;

  private final Plan.Route route;
  private final @Nullable Staging staging;
  private final @Nullable MarkKeeper marks;
  private final Staleness staleness;
  private final Loop loop;
  private final Retrier retrier;
  private final Consumer<CdcException> fail;
  private Map<Ledger, Hold> holds = new LinkedHashMap<>();
  private Disposable timer = () -> {};
  private Disposable call = () -> {};
  private boolean due;
  private boolean committing;
  private boolean halted;

  /** One partition's staged changes, all counted on the earliest of their pages. */
  private static final class Hold {
    final Map<Table, Change> lastByTable = new LinkedHashMap<>();
    Receipt earliest;
    int changes;

    Hold(Receipt first) {
      earliest = first;
    }

    void add(Receipt receipt) {
      if (receipt.sequence() < earliest.sequence()) {
        earliest.moveTo(receipt, changes);
        earliest = receipt;
      }
      earliest.hold(1);
      changes++;
    }
  }

  StagedChanges(
      Plan.Route route,
      @Nullable MarkKeeper marks,
      Staleness staleness,
      Loop loop,
      Retrier retrier,
      Consumer<CdcException> fail) {
    this.route = route;
    this.marks = marks;
    this.staleness = staleness;
    this.loop = loop;
    this.retrier = retrier;
    this.fail = fail;
    staging = route.sink().staging();
  }

  boolean isUsed() {
    return staging != null;
  }

  /** Tells a write or a truncate that a commit will follow. */
  <T> Mono<T> allowIn(Mono<T> write) {
    Staging used = staging;
    return used == null ? write : write.contextWrite(context -> context.put(Staging.class, used));
  }

  /** Takes note of a change that the sink has answered, before the change is settled. */
  void add(Pending pending) {
    if (staging == null) {
      return;
    }
    if (holds.isEmpty()) {
      timer = loop.after(staging.interval(), () -> due = true);
    }
    Hold hold = holds.computeIfAbsent(pending.ledger(), ledger -> new Hold(pending.receipt()));
    hold.add(pending.receipt());
    if (marks != null && marks.needsWitnesses()) {
      Change change = Footprint.withoutLargeValues(pending.change(), pending.bytes());
      hold.lastByTable.put(change.table(), change);
    }
  }

  /** Begins a commit if one is due. In a hurry, it does not wait for the interval. */
  void advance(boolean hurry) {
    Staging used = staging;
    if (used == null || committing || halted || holds.isEmpty()) {
      return;
    }
    if (due || hurry || used.fullness() >= COMMIT_AT) {
      Map<Ledger, Hold> covered = holds;
      holds = new LinkedHashMap<>();
      timer.dispose();
      due = false;
      committing = true;
      call =
          retrier.retry(
              route.component(),
              () -> Loop.safely(() -> used.commit(staleness)),
              done -> release(covered),
              this::refused);
    }
  }

  private void release(Map<Ledger, Hold> covered) {
    committing = false;
    covered.forEach(
        (ledger, hold) -> {
          for (Change witness : hold.lastByTable.values()) {
            requireNonNull(ledger.markOf(requireNonNull(marks).sinkIndex())).applied(witness);
          }
          hold.earliest.release(hold.changes);
        });
  }

  private void refused(CdcException failure) {
    halted = true;
    fail.accept(Failures.ofSink(route.name(), failure));
  }

  /** Whether writes must wait for the commit that is under way. */
  boolean isFull() {
    return staging != null && committing && staging.fullness() >= PAUSE_AT;
  }

  boolean isEmpty() {
    return !committing && holds.isEmpty();
  }

  boolean hasFailed() {
    return halted;
  }

  /** The holds stay, so the next run reads these changes again. */
  void abandon() {
    halted = true;
    timer.dispose();
    call.dispose();
  }
}
