package io.cdcsink.internal.engine.delivery;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.sink.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** Sends one lane's batches, one at a time, and hands each change's outcome to the handler. */
final class LaneWriter implements LaneState {
  // Past either limit, a write's cost lies in its changes, and more lanes finish them sooner.
  private static final int FEW_CHANGES = 50;
  private static final Duration QUICK_WRITE = Duration.ofMillis(50);

  private final Lane lane;
  private final BatchWriter writer;
  private final OutcomeHandler handler;
  private final LaneOutage outage;
  private final Loop loop;
  private List<Pending> inFlight = List.of();
  private Disposable write = () -> {};
  private Instant quickUntil = Instant.MIN;
  private boolean wasQuick;
  private Instant lastWriteEnded = Instant.MIN;
  private boolean halted;
  private boolean stoppedRun;

  LaneWriter(Lane lane, BatchWriter writer, OutcomeHandler handler, LaneOutage outage, Loop loop) {
    this.lane = lane;
    this.writer = writer;
    this.handler = handler;
    this.outage = outage;
    this.loop = loop;
  }

  /** Sends up to so many changes if the lane is free. The next batch fills meanwhile. */
  void flush(int most) {
    while (most > 0 && inFlight.isEmpty() && !outage.isBackingOff() && !halted && lane.hasReady()) {
      List<Pending> batch = lane.take(most);
      if (!batch.isEmpty()) {
        inFlight = batch;
        quickUntil = loop.now().plus(QUICK_WRITE);
        write = writer.write(batch, outcomes -> answered(batch, outcomes), e -> failed(batch, e));
      }
    }
  }

  private void failed(List<Pending> batch, CdcException failure) {
    boolean blamesOneChange =
        failure instanceof BadChangeException || failure instanceof RetryLaterException;
    if (blamesOneChange && batch.size() > 1 && !halted) {
      endWrite();
      lane.split(batch);
      abandonOrphansAfter(batch);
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
    endWrite();
    List<Pending> again = new ArrayList<>();
    Set<RowId> failedKeys = new HashSet<>();
    CdcException unavailable = null;
    for (int i = 0; i < batch.size(); i++) {
      Pending pending = batch.get(i);
      Outcome outcome = outcomes.get(i);
      if (!(outcome instanceof Outcome.Failed failed)) {
        noteStop(handler.succeeded(lane, pending, outcome));
      } else if (halted || !failedKeys.add(pending.id())) {
        // A key's later changes fail only to keep their order, whatever cause they are given.
        again.add(pending);
      } else if (Failures.ofIo(failed.cause()) instanceof UnavailableException
          && !outage.isTooLong()) {
        unavailable = failed.cause();
        again.add(pending);
      } else {
        noteStop(handler.failed(lane, pending, Failures.ofIo(failed.cause())));
      }
    }
    lane.putBack(again);
    if (unavailable != null) {
      outage.failed(unavailable);
    } else if (outage.isOn() && !outcomes.stream().allMatch(LaneWriter::isOutage)) {
      outage.end();
    }
    abandonOrphansAfter(batch);
  }

  /** A write of a former partition leaves changes behind: those that failed, and followers. */
  private void abandonOrphansAfter(List<Pending> batch) {
    if (hasFormerPartition(batch)) {
      abandonOrphans();
    }
  }

  private static boolean hasFormerPartition(List<Pending> batch) {
    return batch.stream().anyMatch(pending -> pending.ledger().isDropped());
  }

  private void endWrite() {
    write.dispose();
    lastWriteEnded = loop.now();
    wasQuick = lastWriteEnded.isBefore(quickUntil);
    lane.endFlight(inFlight);
    inFlight = List.of();
  }

  private void noteStop(@Nullable CdcException stop) {
    stoppedRun |= stop != null;
    halted |= stop instanceof SetupException;
  }

  private static boolean isOutage(Outcome outcome) {
    return outcome instanceof Outcome.Failed failed
        && failed.cause() instanceof UnavailableException;
  }

  void abandonOrphans() {
    lane.abandon(Pending::isOrphan);
    // With nothing left to send, no answer would ever end the outage.
    if (lane.isEmpty()) {
      outage.end();
    }
  }

  void abandonAll() {
    halted = true;
    lane.putBack(inFlight);
    endWrite();
    lane.abandon(pending -> true);
  }

  Lane lane() {
    return lane;
  }

  /** Whether a change that came now would soon be written. */
  boolean keepsUp() {
    return wasQuick
        && lane.readyCount() + inFlight.size() < FEW_CHANGES
        && lane.hasRoomInNextBatch()
        && !(halted || outage.isOn())
        && (inFlight.isEmpty() || loop.now().isBefore(quickUntil));
  }

  boolean isBusy() {
    return !halted && (!inFlight.isEmpty() || lane.hasReady());
  }

  boolean isWritingOrphan() {
    return hasFormerPartition(inFlight);
  }

  /** Whether one of the lane's changes has stopped the run, and is left for the next run. */
  boolean hasStoppedRun() {
    return stoppedRun;
  }

  @Override
  public int readyCount() {
    return lane.readyCount();
  }

  @Override
  public boolean hasWaiting() {
    return lane.hasWaiting();
  }

  @Override
  public boolean isOnlyWaiting() {
    return lane.isOnlyWaiting();
  }

  @Override
  public boolean isInOutage() {
    return outage.isOn();
  }

  @Override
  public Instant lastWriteEnded() {
    return lastWriteEnded;
  }
}
