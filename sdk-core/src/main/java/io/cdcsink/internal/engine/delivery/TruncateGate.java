package io.cdcsink.internal.engine.delivery;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.sink.Guard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/**
 * Makes a truncate a barrier: it is sent alone, after the changes before it and before the rest.
 */
final class TruncateGate {
  private final Plan.Route route;
  private final Deduplicator deduplicator;
  private final StagedChanges staged;
  private final Loop loop;
  private final Retrier retrier;
  private final Consumer<CdcException> fail;
  private final Deque<Pending> behind = new ArrayDeque<>();
  private @Nullable Pending truncate;
  private Disposable call = () -> {};
  private boolean sent;
  private boolean failed;

  TruncateGate(
      Plan.Route route,
      Deduplicator deduplicator,
      StagedChanges staged,
      Loop loop,
      Retrier retrier,
      Consumer<CdcException> fail) {
    this.route = route;
    this.deduplicator = deduplicator;
    this.staged = staged;
    this.loop = loop;
    this.retrier = retrier;
    this.fail = fail;
  }

  void close(Pending pending) {
    truncate = pending;
    sent = false;
  }

  boolean isClosed() {
    return truncate != null || !behind.isEmpty();
  }

  boolean isTruncating() {
    return truncate != null && sent;
  }

  boolean hasFailed() {
    return failed;
  }

  void add(Pending pending) {
    behind.add(pending);
  }

  /** Once the truncate is done, admits what queued behind it, up to the next one. */
  void letThrough(Predicate<Pending> admit) {
    while (truncate == null && !behind.isEmpty() && !failed) {
      failed = !admit.test(behind.remove());
    }
  }

  /** Sends the truncate, if there is one and nothing that must come before it is left. */
  void sendTruncate(List<LaneWriter> writers) {
    Pending pending = truncate;
    if (pending == null
        || writers.stream().anyMatch(writer -> writer.isBusy() || writer.hasStoppedRun())) {
      return;
    }
    // A held change of this table must not be written after it.
    Predicate<Pending> sameTable = held -> held.id().table().equals(pending.id().table());
    if (!route.sink().wantsEveryChange()) {
      Predicate<Pending> removed =
          sameTable.and(held -> !Guard.of(held.newest().change()).refuses(pending.change()));
      writers.forEach(
          writer ->
              writer.lane().extract(removed, held -> pending.absorb(held, Disposition.SUPERSEDED)));
    } else if (writers.stream().anyMatch(writer -> writer.lane().holds(sameTable))) {
      return;
    }
    sent = true;
    // No time limit: emptying a large table is slow, and a sink limits its own requests.
    call =
        retrier.retry(
            route.component(),
            () ->
                staged
                    .allowIn(Loop.safely(() -> route.sink().truncate(pending.change())))
                    .subscribeOn(loop.workers())
                    .onErrorMap(
                        BadChangeException.class, e -> new SetupException(Failures.reason(e))),
            done -> finish(),
            this::refused);
  }

  private void finish() {
    if (truncate != null) {
      staged.add(truncate);
      truncate.settle(Disposition.APPLIED);
      truncate = null;
      // A sink with no guards has lost rows that a replay must be allowed to write again.
      deduplicator.forgetAll();
    }
  }

  /** Going on would leave the whole table wrong, so a truncate is never a dead letter. */
  private void refused(CdcException failure) {
    if (truncate != null) {
      failed = true;
      fail.accept(Failures.ofSink(route.name(), failure));
    }
  }

  /**
   * The lanes have given up these partitions' earlier changes, which the later ones must not pass.
   */
  void abandonOrphans() {
    abandon(pending -> !sent && pending.isOrphan(), Pending::isOrphan);
  }

  void abandonAll() {
    call.dispose();
    abandon(pending -> true, pending -> true);
  }

  private void abandon(Predicate<Pending> whichTruncate, Predicate<Pending> whichBehind) {
    if (truncate != null && whichTruncate.test(truncate)) {
      truncate.settle(Disposition.UNFINISHED);
      truncate = null;
    }
    behind.stream().filter(whichBehind).forEach(pending -> pending.settle(Disposition.UNFINISHED));
    behind.removeIf(whichBehind);
  }
}
