package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.marks.MarkStore;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.SourceRecord;
import io.cdcsink.status.SinkSummary;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sink's branch: it dedupes and shapes each change, and puts it in its key's lane. */
final class SinkBuffer {
  private final SinkContext sink;
  private final boolean everyChange;
  private final Tally tally;
  private final Load load = new Load();
  private final List<LaneWriter> writers = new ArrayList<>();
  private final TruncateGate gate;
  private final Pacing pacing;
  private final @Nullable MarkKeeper marks;
  private boolean forgetting;

  SinkBuffer(Context context, SinkContext sink) {
    this.sink = sink;
    everyChange = sink.route().sink().wantsEveryChange();
    tally = new Tally(context.plan(), sink.name());
    gate = new TruncateGate(context, sink);
    Sink destination = sink.route().sink();
    Revision revision = Revisions.of(context.plan());
    Marks kept = destination.marks();
    marks =
        kept == null
            ? null
            : new MarkKeeper(
                context,
                sink,
                new MarkStore(
                    context.plan().name(),
                    destination,
                    kept,
                    table -> revision.isSentTo(sink.name(), table)));
    for (int i = 0; i < sink.route().delivery().lanes(); i++) {
      writers.add(new LaneWriter(context, sink, marks, i));
    }
    pacing = new Pacing(delivery(), load, writers.stream().map(LaneWriter::lane).toList());
  }

  String name() {
    return sink.name();
  }

  int index() {
    return sink.index();
  }

  @Nullable MarkKeeper marks() {
    return marks;
  }

  String component() {
    return sink.component();
  }

  Delivery delivery() {
    return sink.route().delivery();
  }

  Load loadNow() {
    return load.copy();
  }

  SinkSummary summary() {
    return tally.summary();
  }

  /** Counts a change (null if undecodable) as read, and holds its segment until it is settled. */
  Receipt receipt(@Nullable Change change, SourceRecord record, Ledger.Segment segment) {
    return new Receipt(segment, sink.index(), record, tally.read(change), load);
  }

  /** Takes a change on. Returns false if it has stopped the run. */
  boolean offer(Change change, Receipt receipt) {
    if (gate.isClosed()) {
      gate.add(change, receipt);
      return true;
    }
    return admitOrReject(change, receipt);
  }

  private boolean admitOrReject(Change change, Receipt receipt) {
    RowId id = RowId.of(change);
    try {
      admit(id, change, receipt);
      return true;
    } catch (RuntimeException e) {
      CdcException failure = Failures.ofFunction("a filter or mapping", e);
      Lane lane = laneOf(id);
      var failed = new Pending(id, change, receipt);
      if (!sink.deadLetters().reject(name(), failed, failure, () -> lane.release(id))) {
        return false;
      }
      lane.block(id); // as behind a change that the sink refused
      return true;
    }
  }

  private void admit(RowId id, Change change, Receipt receipt) {
    Lane lane = laneOf(id);
    boolean comparable = !everyChange && !change.key().isNone();
    Pending pending = comparable ? lane.newest(id) : null;
    Fate needless = comparable ? whyNeedless(id, change, pending) : null;
    if (needless != null && pending != null) {
      pending.newest().carry(receipt, needless);
      return;
    }
    Change shaped = needless != null ? null : Step.applyAll(sink.route().steps(), change);
    if (shaped != null) {
      receipt.weigh(shaped);
    }
    if (shaped == null) {
      receipt.settle(requireNonNullElse(needless, Fate.FILTERED));
    } else if (shaped.operation() == Operation.TRUNCATE) {
      gate.close(new Pending(id, shaped, receipt));
    } else if (shaped.key().isNone()) {
      throw new BadChangeException(
          "the record has no key. Declare the key columns of %s (key, under tables in YAML)"
              .formatted(shaped.table()));
    } else if (pending != null && !pending.inFlight) {
      pending.add(shaped, receipt);
    } else {
      lane.add(new Pending(id, shaped, receipt));
    }
  }

  /** STALE or REPLAYED if what is pending or was acknowledged makes the change needless. */
  private @Nullable Fate whyNeedless(RowId id, Change change, @Nullable Pending pending) {
    RecentGuards recent = sink.recent();
    Guard known =
        pending != null
            ? Guard.of(pending.newest().change)
            : recent == null ? null : recent.get(id, change.version());
    int order = known == null ? 1 : sink.staleness().compare(change, known);
    return order < 0 ? Fate.STALE : order == 0 && recent != null ? Fate.REPLAYED : null;
  }

  private Lane laneOf(RowId id) {
    // Scrambled, since the lanes' own maps go by the hash's low bits.
    return writers.get(((id.hashCode() * 0x9E3779B9) >>> 16) % writers.size()).lane();
  }

  /** Sends what can be sent now. With a backlog at the source, batches may wait for more. */
  void flush(boolean backlog) {
    if (forgetting && writers.stream().noneMatch(LaneWriter::isWritingOrphan)) {
      forgetting = false;
      if (sink.recent() != null) {
        sink.recent().clear();
      }
    }
    gate.letThrough(this::admitOrReject);
    if (!gate.isTruncating()) {
      boolean gathering = backlog && !gate.isClosed() && pacing.wantsToGather();
      writers.forEach(writer -> writer.flush(gathering));
      gate.sendTruncate(writers);
    }
  }

  /**
   * Lets changes that it has had be written again. Nothing is read until the writes that are under
   * way have landed, since a change that is read again would count on one of those.
   */
  void forgetWrites() {
    forgetting = true;
  }

  boolean isForgetting() {
    return forgetting;
  }

  /** Changes that wait for another topic get room of their own, so that it can still be read. */
  boolean hasRoom() {
    double fullness = load.fullness(delivery());
    return fullness < 1
        || (fullness < 2
            && isAnyWaiting()
            && writers.stream().allMatch(writer -> writer.lane().isOnlyWaiting()));
  }

  /** In an outage the buffer fills, so that its gauge shows why reading has paused. */
  boolean wantsMore() {
    return pacing.wantsMore() || writers.stream().anyMatch(LaneWriter::isInOutage);
  }

  boolean isCrowdedByWaiting() {
    return load.fullness(delivery()) >= 0.5 && isAnyWaiting();
  }

  private boolean isAnyWaiting() {
    return writers.stream().anyMatch(writer -> writer.lane().hasWaiting());
  }

  boolean isEmpty() {
    return load.isEmpty();
  }

  /** Whether waiting longer could finish more. Held keys are not waited for. */
  boolean isBusy() {
    return gate.isTruncating() ? !gate.hasFailed() : writers.stream().anyMatch(LaneWriter::isBusy);
  }

  void inputEnded() {
    sink.patience().inputEnded();
  }

  void inputResumed() {
    sink.patience().inputResumed();
  }

  void abandonOrphans() {
    writers.forEach(LaneWriter::abandonOrphans);
    gate.abandonOrphans();
  }

  void abandonAll() {
    writers.forEach(LaneWriter::abandonAll);
    gate.abandonAll();
  }
}
