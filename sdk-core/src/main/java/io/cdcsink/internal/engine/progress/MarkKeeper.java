package io.cdcsink.internal.engine.progress;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.internal.marks.MarkIndex;
import io.cdcsink.internal.marks.MarkRecovery;
import io.cdcsink.internal.marks.MarkRound;
import io.cdcsink.internal.marks.MarkStore;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Sink;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Decides when one sink's marks are checked and moved, one round at a time. */
public final class MarkKeeper {
  private static final Logger log = LoggerFactory.getLogger(MarkKeeper.class);
  static final Duration IDLE_CHECK = Duration.ofSeconds(5);
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration HURRIED_RETRY = Duration.ofMillis(200);
  private static final Duration REMOVAL_TIMEOUT = Duration.ofMillis(500);
  private static final int OUTAGE_PART = -2;
  private static final int RESUMING_PART = -3;

  private final Plan plan;
  private final Plan.Route sink;
  private final int sinkIndex;
  private final Loop loop;
  private final Outages outages;
  private final Consumer<CdcException> fail;
  private final MarkStore store;
  private final MarkIndex index;
  private final boolean needsWitnesses;
  private volatile List<PartitionMark> atLastLoss = List.of();
  private Disposable round = () -> {};
  private Disposable timer = () -> {};
  private boolean running;
  private boolean due = true;
  private boolean failed;
  private boolean needsReplay;
  private Instant nextIdleCheck = Instant.MIN;

  private MarkKeeper(
      Plan plan,
      int sinkIndex,
      MarkStore store,
      Loop loop,
      Outages outages,
      Consumer<CdcException> fail) {
    this.plan = plan;
    this.sinkIndex = sinkIndex;
    this.store = store;
    this.loop = loop;
    this.outages = outages;
    this.fail = fail;
    sink = plan.routes().get(sinkIndex);
    index = new MarkIndex(store, plan.source());
    needsWitnesses = store.marks().probe() != null;
  }

  /** Null if the sink keeps no marks. */
  public static @Nullable MarkKeeper of(
      Plan plan,
      int sinkIndex,
      Revision revision,
      Loop loop,
      Outages outages,
      Consumer<CdcException> fail) {
    Sink sink = plan.routes().get(sinkIndex).sink();
    Marks marks = sink.marks();
    if (marks == null) {
      return null;
    }
    var store =
        new MarkStore(plan.name(), sink, marks, table -> revision.isSentTo(sink.name(), table));
    return new MarkKeeper(plan, sinkIndex, store, loop, outages, fail);
  }

  MarkStore store() {
    return store;
  }

  public int sinkIndex() {
    return sinkIndex;
  }

  public boolean needsWitnesses() {
    return needsWitnesses;
  }

  /** Whether the destination may lack changes that this run has read. */
  public boolean needsReplay() {
    return needsReplay;
  }

  /** Whether waiting longer could move a mark. */
  public boolean isBusy(List<Ledger> ledgers) {
    return !failed && !needsReplay && !isCurrent(ledgers);
  }

  public boolean isCurrent(List<Ledger> ledgers) {
    return ledgers.stream().allMatch(ledger -> ledger.isMarked(sinkIndex));
  }

  /** From any thread. */
  Mono<List<PartitionMark>> resume(List<MarkRecovery.Start> starts) {
    // A source that cannot be resumed has one reader, and could not settle a contest.
    String writer = plan.source().isResumable() ? loop.randomId() : "";
    return limited(() -> MarkRecovery.run(store, starts, loop::randomId, writer, atLastLoss))
        .delayUntil(marks -> limited(() -> index.write(starts, marks)))
        .onErrorMap(this::underSinksName);
  }

  /** From any thread. */
  Mono<Map<String, Checkpoint>> lastKnown(Set<String> partitions) {
    return limited(() -> index.read(partitions)).onErrorMap(this::underSinksName);
  }

  private CdcException underSinksName(Throwable error) {
    CdcException failure = Failures.ofIo(error);
    if (failure instanceof SetupException) {
      return Failures.ofSink(sink.name(), failure);
    }
    loop.post(() -> outages.began(sink.component(), RESUMING_PART, failure));
    return new UnavailableException("its partitions wait for " + sink.component(), failure);
  }

  /** No partition waits for the sink any more, though it may be another reader that has them. */
  public void sourceAnswered() {
    outages.ended(sink.component(), RESUMING_PART);
  }

  /** Takes note of where {@link #resume} found the destination to be. */
  public void resumed(String partition, boolean isBehind) {
    sourceAnswered();
    if (isBehind) {
      log.warn("{} has lost rows, so {} is read again for it alone", sink.component(), partition);
      outages.note(sink.component(), "it lost rows, which are being written again");
    }
  }

  /** Starts a round if one is due. In a hurry, it does not wait for the checkpoint interval. */
  public void advance(List<Ledger> ledgers, boolean hurry, Runnable afterMoving) {
    if (failed && ledgers.isEmpty()) {
      endOutage(); // no round would ever end it
    }
    boolean moved = !isCurrent(ledgers);
    if (running || needsReplay || ledgers.isEmpty() || !(due || (hurry && moved && !failed))) {
      return;
    }
    due = false;
    Instant now = loop.now();
    if (!moved && !failed && now.isBefore(nextIdleCheck)) {
      scheduleNext(hurry);
      return;
    }
    // Most partitions are quiet, and a loss shows in any of them.
    boolean all = failed || !now.isBefore(nextIdleCheck);
    nextIdleCheck = all ? now.plus(IDLE_CHECK) : nextIdleCheck;
    List<MarkRound.Request> requests =
        ledgers.stream()
            .filter(ledger -> all || !ledger.isMarked(sinkIndex))
            .map(ledger -> ledger.markRequest(sinkIndex, plan.source().isResumable()))
            .toList();
    running = true;
    round =
        loop.call(
            () -> limited(() -> MarkRound.run(store, requests)),
            finding -> {
              found(finding, ledgers);
              scheduleNext(hurry);
              afterMoving.run();
            },
            failure -> {
              failed(failure);
              scheduleNext(hurry);
            });
  }

  private void endOutage() {
    failed = false;
    outages.ended(sink.component(), OUTAGE_PART);
  }

  private void found(MarkRound.@Nullable Finding finding, List<Ledger> ledgers) {
    endOutage();
    // A partition that has gone to another owner has that owner's marks.
    if (finding == MarkRound.Finding.INTACT || ledgers.stream().anyMatch(Ledger::isDropped)) {
      nextIdleCheck = finding == MarkRound.Finding.INTACT ? nextIdleCheck : Instant.MIN;
      return;
    }
    needsReplay = true;
    if (!plan.source().isResumable()) {
      fail.accept(underSinksName(MarkRecovery.cannotRefill(sink.name(), "the source")));
    } else if (finding == MarkRound.Finding.RESTARTED) {
      log.warn(
          "The server of {} has restarted, so its last changes are sent again", sink.component());
    } else if (finding == MarkRound.Finding.CONTESTED) {
      log.warn(
          "Another instance has written the marks of {}, so its last changes are sent again",
          sink.component());
    } else {
      atLastLoss = marksOf(ledgers);
      log.warn("The destination of {} has lost rows", sink.component());
    }
  }

  private void failed(CdcException failure) {
    failed = true;
    if (failure instanceof SetupException) {
      fail.accept(underSinksName(failure));
    } else {
      outages.began(sink.component(), OUTAGE_PART, failure);
    }
  }

  private void scheduleNext(boolean hurry) {
    running = false;
    Duration interval = plan.timing().checkpointInterval();
    timer.dispose();
    timer =
        loop.after(
            hurry ? HURRIED_RETRY : interval.compareTo(IDLE_CHECK) < 0 ? interval : IDLE_CHECK,
            () -> due = true);
  }

  /** Whether nothing has happened to the destination. If something has, a round looks into it. */
  public Mono<Boolean> isUnchanged(List<PartitionMark> marks) {
    return MarkRound.isUnchanged(store, marks)
        .doOnNext(
            unchanged -> {
              if (!unchanged) {
                loop.post(this::checkNow);
              }
            });
  }

  private void checkNow() {
    due = true;
    nextIdleCheck = Instant.MIN;
  }

  /** Ends the round that is under way, since its partitions are being given up. */
  public void reset() {
    round.dispose();
    running = false;
    needsReplay = false;
    due = true;
  }

  /** Never fails, since a mark that is left behind does no harm. */
  public Mono<Void> remove(List<Ledger> ledgers) {
    List<PartitionMark> marks = marksOf(ledgers);
    return failed
        ? Mono.empty()
        : loop.within(REMOVAL_TIMEOUT, () -> store.remove(marks)).onErrorComplete();
  }

  private List<PartitionMark> marksOf(List<Ledger> ledgers) {
    return ledgers.stream().map(ledger -> requireNonNull(ledger.markOf(sinkIndex))).toList();
  }

  private <T> Mono<T> limited(Supplier<Mono<T>> io) {
    return loop.within(TIMEOUT, io);
  }
}
