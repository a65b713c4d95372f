package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Sends one lane's batches to the sink, one at a time, and acts on each change's outcome. */
final class LaneWriter {
  private static final Duration LONGEST_GATHERING = Duration.ofMillis(500);

  private final Context context;
  private final SinkContext sink;
  private final @Nullable MarkKeeper marks;
  private final Lane lane;
  private final Delivery delivery;
  private final int index;

  private List<Pending> inFlight = List.of();
  private Disposable write = () -> {};
  private Disposable turn = () -> {};
  private Instant sentAt = Instant.MIN;
  private Instant landedAt = Instant.MIN;
  private boolean backingOff;
  private boolean halted;
  private boolean stoppedRun;
  private int outageFailures;
  private Instant outageStart = Instant.MAX;

  LaneWriter(Context context, SinkContext sink, @Nullable MarkKeeper marks, int index) {
    this.marks = marks;
    this.context = context;
    this.sink = sink;
    this.index = index;
    delivery = sink.route().delivery();
    lane = new Lane(delivery, !sink.route().sink().wantsEveryChange());
  }

  Lane lane() {
    return lane;
  }

  boolean isBusy() {
    return !halted && (!inFlight.isEmpty() || lane.hasReady());
  }

  boolean isWritingOrphan() {
    return inFlight.stream().anyMatch(pending -> pending.ledger().isDropped());
  }

  boolean isInOutage() {
    return outageFailures > 0;
  }

  /** Whether one of its changes has stopped the run, and is left for the next. */
  boolean hasStoppedRun() {
    return stoppedRun;
  }

  /** Sends a batch if the lane is free. The next one fills meanwhile. */
  void flush(boolean gathering) {
    if (gathering && landedAt.plus(LONGEST_GATHERING).isAfter(context.loop().now())) {
      return;
    }
    while (inFlight.isEmpty() && !backingOff && !halted && lane.hasReady()) {
      List<Pending> batch = lane.take();
      if (!batch.isEmpty()) {
        send(batch);
      }
    }
  }

  private void send(List<Pending> batch) {
    inFlight = batch;
    turn = context.largeWrites().start(batch, () -> write(batch));
  }

  private void write(List<Pending> batch) {
    sentAt = context.loop().now();
    var changes = new Batch(batch.stream().map(pending -> pending.change).toList());
    Loop loop = context.loop();
    Mono<List<Outcome>> written =
        checkingMerges(batch, Loop.safely(() -> sink.route().sink().write(changes)));
    write =
        loop.call(
            () -> loop.within(delivery.writeTimeout(), () -> written.subscribeOn(loop.writers())),
            outcomes -> answered(batch, outcomes),
            failure -> failed(batch, failure));
  }

  private Mono<List<Outcome>> checkingMerges(List<Pending> batch, Mono<List<Outcome>> write) {
    if (marks == null) {
      return write;
    }
    List<PartitionMark> merging =
        batch.stream()
            .filter(pending -> pending.change.isPartial())
            .map(pending -> requireNonNull(pending.ledger().markOf(sink.index())))
            .distinct()
            .toList();
    return merging.isEmpty() ? write : MergeCheck.around(write, marks, merging);
  }

  private void failed(List<Pending> batch, CdcException failure) {
    boolean oneOfThem =
        failure instanceof BadChangeException || failure instanceof RetryLaterException;
    if (oneOfThem && batch.size() > 1 && !halted) {
      land();
      lane.split(batch);
    } else {
      answered(batch, Collections.nCopies(batch.size(), Outcome.failed(failure)));
    }
  }

  private void answered(List<Pending> batch, @Nullable List<Outcome> outcomes) {
    if (halted) {
      return;
    }
    if (outcomes == null
        || outcomes.size() != batch.size()
        || outcomes.stream().anyMatch(Objects::isNull)) {
      failed(batch, new SetupException("its answer must hold one outcome for each change"));
      return;
    }
    land();
    List<Pending> again = new ArrayList<>();
    Set<RowId> failedKeys = new HashSet<>();
    CdcException outage = null;
    for (int i = 0; i < batch.size(); i++) {
      Pending pending = batch.get(i);
      Outcome outcome = outcomes.get(i);
      if (!(outcome instanceof Outcome.Failed failed)) {
        succeeded(pending, outcome);
      } else if (halted || !failedKeys.add(pending.id)) {
        // A key's later changes fail only to keep their order, whatever cause they are given.
        again.add(pending);
      } else if (Failures.ofIo(failed.cause()) instanceof UnavailableException
          && !isOutageTooLong()) {
        outage = failed.cause();
        again.add(pending);
      } else {
        failed(pending, Failures.ofIo(failed.cause()));
      }
    }
    lane.putBack(again);
    noteOutage(outage, outcomes);
    if (again.stream().anyMatch(Pending::isOrphan)) {
      abandonOrphans();
    }
  }

  private void land() {
    turn.dispose();
    landedAt = context.loop().now();
    if (!halted) {
      sink.meters().wrote(inFlight.size(), Duration.between(sentAt, landedAt));
    }
    inFlight.forEach(pending -> pending.inFlight = false);
    inFlight = List.of();
  }

  private void succeeded(Pending pending, Outcome outcome) {
    Fate fate = outcome instanceof Outcome.Replayed ? Fate.REPLAYED : Fate.APPLIED;
    Predicate<Change> mayMerge = fate == Fate.APPLIED ? follower -> true : follower -> false;
    if (outcome instanceof Outcome.Stale stale) {
      try {
        fate =
            sink.staleness().compare(pending.change, stale.guard()) < 0
                ? Fate.STALE
                : Fate.REPLAYED;
        mayMerge = stale.guard()::refuses; // merged, they are still refused
      } catch (SetupException e) {
        failed(pending, e);
        return;
      }
    }
    // Only what we wrote is remembered: the row behind someone else's guard may be missing.
    if (sink.recent() != null && !(outcome instanceof Outcome.Stale)) {
      sink.recent().put(pending.id, Guard.of(pending.change));
    }
    if (fate == Fate.APPLIED) {
      sink.meters().applied(pending.change, landedAt);
      if (marks != null && marks.needsWitnesses()) {
        requireNonNull(pending.ledger().markOf(sink.index()))
            .applied(Footprint.withoutLargeValues(pending.change, pending.bytes()));
      }
    }
    sink.patience().progressed();
    lane.finish(pending, mayMerge);
    pending.settle(fate);
  }

  private void failed(Pending pending, CdcException failure) {
    if (failure instanceof MissingRowException
        && pending.change.completeness() == Completeness.PARTIAL_OR_NEW
        && !sink.route().sink().wantsEveryChange()) {
      pending.change = pending.change.toBuilder().completeness(Completeness.WHOLE).build();
      lane.putBack(List.of(pending));
      return;
    }
    pending.attempts++;
    if (failure instanceof RetryLaterException && lane.supersede(pending)) {
      return;
    }
    if (failure instanceof RetryLaterException
        && sink.patience().allowsMoreThan(pending.attempts)) {
      sink.meters().retriesChange();
      lane.hold(pending);
      context.loop().afterBackoff(delivery, pending.attempts, () -> lane.release(pending.id));
      return;
    }
    // What it waits for has not come, and with its followers it may no longer need that.
    if (failure instanceof RetryLaterException && pending.mergeFollowers(follower -> true)) {
      lane.putBack(List.of(pending));
      return;
    }
    lane.finish(pending, follower -> false);
    // Its key waits for the letter. If a later partial change went first and the letter were lost
    // in a crash, this one would be stale when read again, and its columns missing in silence.
    lane.block(pending.id);
    if (!sink.deadLetters().reject(sink.name(), pending, failure, () -> lane.release(pending.id))) {
      stoppedRun = true;
      halted |= failure instanceof SetupException;
    }
  }

  private boolean isOutageTooLong() {
    Duration limit = delivery.outageLimit();
    return limit != null
        && outageFailures > 0
        && !outageStart.plus(limit).isAfter(context.loop().now());
  }

  private void noteOutage(@Nullable CdcException outage, List<Outcome> outcomes) {
    if (outage != null) {
      outageStart = outageFailures++ == 0 ? context.loop().now() : outageStart;
      context.outages().began(sink.component(), index, outage);
      sink.meters().retriesBatch();
      backingOff = true;
      context.loop().afterBackoff(delivery, outageFailures, () -> backingOff = false);
    } else if (outageFailures > 0 && !outcomes.stream().allMatch(LaneWriter::isOutage)) {
      endOutage();
    }
  }

  private void endOutage() {
    outageFailures = 0;
    context.outages().ended(sink.component(), index);
  }

  private static boolean isOutage(Outcome outcome) {
    return outcome instanceof Outcome.Failed failed
        && failed.cause() instanceof UnavailableException;
  }

  void abandonOrphans() {
    lane.abandon(Pending::isOrphan);
    // With nothing left to send, no answer would ever end it.
    if (lane.isEmpty()) {
      endOutage();
    }
  }

  void abandonAll() {
    halted = true;
    write.dispose();
    lane.putBack(inFlight);
    land();
    lane.abandon(pending -> true);
  }
}
