package io.cdcsink.internal.engine.delivery;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.metrics.ChangeCounts;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.metrics.WriteMeters;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.progress.Segment;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.internal.engine.runtime.Retrier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One sink's branch. It dedupes and shapes each change, and puts the change in its key's lane. */
public final class SinkBuffer {
  private final Plan.Route route;
  private final int index;
  private final boolean everyChange;
  private final @Nullable MarkKeeper marks;
  private final DeadLetters deadLetters;
  private final ChangeCounts counts;
  private final Deduplicator deduplicator;
  private final FailurePolicy policy;
  private final StagedChanges staged;
  private final TruncateGate gate;
  private final BufferCounter load = new BufferCounter();
  private final List<LaneWriter> writers = new ArrayList<>();
  private final LaneChoice choice = new LaneChoice(writers);
  private boolean forgetting;

  public SinkBuffer(
      Plan plan,
      int index,
      @Nullable MarkKeeper marks,
      DeadLetters deadLetters,
      LargeWrites largeWrites,
      Loop loop,
      Outages outages,
      Consumer<CdcException> fail) {
    this.index = index;
    this.marks = marks;
    this.deadLetters = deadLetters;
    route = plan.routes().get(index);
    everyChange = route.sink().wantsEveryChange();
    counts = new ChangeCounts(plan, route.name());
    var staleness = new Staleness(plan.timing().restartTolerance());
    deduplicator = new Deduplicator(route, staleness);
    policy = new FailurePolicy(route, loop, outages);
    var retrier = new Retrier(loop, outages);
    staged = new StagedChanges(route, marks, staleness, loop, retrier, fail);
    gate = new TruncateGate(route, deduplicator, staged, loop, retrier, fail);
    var meters = new WriteMeters(plan, route.name());
    var writer = new BatchWriter(route, marks, staged, largeWrites, meters, loop);
    var handler =
        new OutcomeHandler(route, policy, deduplicator, deadLetters, marks, staged, meters, loop);
    for (int i = 0; i < route.delivery().lanes(); i++) {
      var outage = new LaneOutage(route, i, outages, meters, loop);
      var lane = new Lane(route.delivery(), i, !everyChange);
      writers.add(new LaneWriter(lane, writer, handler, outage, loop));
    }
  }

  public Receipt receiptFor(Segment page) {
    return new Receipt(page, index, counts, load);
  }

  /** Takes a change on, as the pipeline's steps have shaped it. False if it has stopped the run. */
  public boolean offer(Pending incoming, Change shaped) {
    incoming.reshape(shaped);
    if (gate.isClosed()) {
      gate.add(incoming);
      return true;
    }
    return admitOrReject(incoming);
  }

  private boolean admitOrReject(Pending incoming) {
    Lane lane = choice.laneFor(incoming.id());
    try {
      admit(incoming, lane);
      return true;
    } catch (RuntimeException e) {
      CdcException failure = Failures.ofFunction("a filter or mapping", e);
      return deadLetters.reject(route.name(), incoming, failure, () -> lane.holdKey(incoming.id()));
    }
  }

  private void admit(Pending incoming, Lane lane) {
    boolean comparable = !everyChange && !incoming.change().key().isNone();
    Pending queued = comparable ? lane.newest(incoming.id()) : null;
    Disposition needless = comparable ? deduplicator.whyNeedless(incoming, queued) : null;
    if (needless != null && queued != null) {
      queued.newest().absorb(incoming, needless);
      return;
    }
    Change shaped = needless != null ? null : route.shape(incoming.change());
    if (shaped == null) {
      incoming.settle(requireNonNullElse(needless, Disposition.FILTERED));
      return;
    }
    boolean isTruncate = shaped.operation() == Operation.TRUNCATE;
    if (!isTruncate && shaped.key().isNone()) {
      throw new BadChangeException(
          "the record has no key. Declare the key columns of %s (key, under tables in YAML)"
              .formatted(shaped.table()));
    }
    incoming.reshape(shaped);
    if (isTruncate) {
      gate.close(incoming);
    } else if (queued != null && !queued.inFlight) {
      queued.add(incoming);
    } else {
      lane.add(incoming);
    }
  }

  /** Sends the next batch of each free lane that flow control lets send, up to its size. */
  public void flush(ToIntFunction<LaneState> howMany) {
    if (forgetting && writers.stream().noneMatch(LaneWriter::isWritingOrphan)) {
      forgetting = false;
      deduplicator.forgetAll();
    }
    gate.letThrough(this::admitOrReject);
    if (!gate.isTruncating() && !staged.isFull()) {
      for (LaneWriter writer : writers) {
        writer.flush(howMany.applyAsInt(writer));
      }
      gate.sendTruncate(writers);
    }
  }

  /** Has the sink commit its staged changes if that is due, or at once in a hurry. */
  public void commitStaged(boolean hurry) {
    staged.advance(hurry);
  }

  /**
   * Lets changes that the sink has had be written again. Nothing is read until the writes in flight
   * have ended, since a change that is read again would count on one of those writes.
   */
  public void forgetWrites() {
    forgetting = true;
  }

  public void setInputEnded(boolean ended) {
    policy.setInputEnded(ended);
  }

  /** Gives back the changes of partitions that have gone to another owner. */
  public void abandonOrphans() {
    writers.forEach(LaneWriter::abandonOrphans);
    gate.abandonOrphans();
  }

  public void abandonAll() {
    writers.forEach(LaneWriter::abandonAll);
    gate.abandonAll();
    staged.abandon();
  }

  public Plan.Route route() {
    return route;
  }

  public int index() {
    return index;
  }

  public @Nullable MarkKeeper marks() {
    return marks;
  }

  public ChangeCounts counts() {
    return counts;
  }

  public BufferUse use() {
    return load.use(route.delivery());
  }

  public List<? extends LaneState> lanes() {
    return writers;
  }

  public boolean isForgetting() {
    return forgetting;
  }

  public boolean hasTruncate() {
    return gate.isClosed();
  }

  /** Whether every change that was offered is finished and durable. */
  public boolean isEmpty() {
    return use().records() == 0 && staged.isEmpty();
  }

  /** Whether waiting longer could finish more changes. Held keys are not waited for. */
  public boolean isBusy() {
    return !staged.hasFailed() && (isWriting() || !staged.isEmpty());
  }

  public boolean isWriting() {
    return gate.isTruncating() ? !gate.hasFailed() : writers.stream().anyMatch(LaneWriter::isBusy);
  }
}
