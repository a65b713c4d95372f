package io.cdcsink.internal.engine.intake;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.delivery.DeadLetters;
import io.cdcsink.internal.engine.delivery.Receipt;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.metrics.RecordCounts;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.progress.Segment;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.marks.Sweeps;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies the pipeline's steps to a decoded page, and offers each change to every sink. */
public final class Dispatcher {
  private final Plan plan;
  private final List<SinkBuffer> sinks;
  private final DeadLetters deadLetters;
  private final RecordCounts counts;
  private final Loop loop;
  private final Supplier<Sweeps> sweeps;

  public Dispatcher(
      Plan plan,
      List<SinkBuffer> sinks,
      DeadLetters deadLetters,
      RecordCounts counts,
      Loop loop,
      Supplier<Sweeps> sweeps) {
    this.sweeps = sweeps;
    this.plan = plan;
    this.sinks = sinks;
    this.deadLetters = deadLetters;
    this.counts = counts;
    this.loop = loop;
  }

  void setInputEnded(boolean ended) {
    sinks.forEach(sink -> sink.setInputEnded(ended));
  }

  /** Returns false if a record has stopped the run. No checkpoint will pass that record. */
  boolean dispatch(Fetch.FetchedPage fetched) {
    Page page = fetched.page;
    Segment segment = fetched.owner.ledger().open(page.records(), counts.read(), loop.now());
    List<Receipt> receipts = sinks.stream().map(sink -> sink.receiptFor(segment)).toList();
    int skipped = 0;
    for (DecodeResult result : fetched.results) {
      boolean goesOn = true;
      if (result instanceof DecodeResult.Ready ready) {
        goesOn = shapeAndOffer(ready, segment, receipts);
      } else if (result instanceof DecodeResult.Misfit misfit) {
        goesOn = reject(misfit.change(), result.record(), misfit.failure(), segment, receipts);
      } else if (result instanceof DecodeResult.Unreadable unreadable) {
        goesOn = reject(null, result.record(), unreadable.failure(), segment, receipts);
      } else {
        skipped++;
      }
      if (!goesOn) {
        counts.add(page.records().indexOf(result.record()), skipped);
        sealBefore(result, page, segment);
        return false;
      }
    }
    counts.add(page.records().size(), skipped);
    sinks.forEach(sink -> sink.counts().publish());
    segment.seal(page.next(), fetched.formatState);
    return true;
  }

  private static void sealBefore(DecodeResult failed, Page page, Segment segment) {
    if (failed instanceof DecodeResult.Unreadable unreadable && page.next().cursor().isEmpty()) {
      segment.seal(Position.at(failed.record().offset()), unreadable.formatState());
    } else {
      // The decoder's state or the cursor is past the record, so the checkpoint stays before the
      // page.
      segment.seal(null, Map.of());
    }
  }

  private boolean shapeAndOffer(DecodeResult.Ready ready, Segment segment, List<Receipt> receipts) {
    Change change = ready.change();
    segment.date(change.sourceTime());
    Change shaped;
    try {
      shaped = plan.shape(change);
    } catch (RuntimeException e) {
      return reject(
          change, ready.record(), Failures.ofFunction("a filter or mapping", e), segment, receipts);
    }
    segment.ledger().tables().saw(ready.undeclared());
    for (int sink = 0; sink < sinks.size(); sink++) {
      if (!segment.ledger().isFor(sink, ready.record())) {
        continue;
      }
      Receipt receipt = receipts.get(sink);
      if (shaped == null) {
        receipt.addFiltered(change);
      } else if (!sinks
          .get(sink)
          .offer(
              receipt.add(ready.id(), change, ready.record(), ready.bytes()),
              unlessSwept(shaped, sink))) {
        return false;
      }
    }
    return true;
  }

  private Change unlessSwept(Change shaped, int sink) {
    if (!sweeps.get().covers(shaped)) {
      return shaped;
    }
    Plan.Route route = plan.routes().get(sink);
    boolean isSwept = !route.sink().wantsEveryChange() || route.name().equals(SecondStage.STATE);
    return isSwept ? sweeps.get().apply(shaped, route::shape) : shaped;
  }

  /** A failure before the sinks is one dead letter, which each sink counts. */
  private boolean reject(
      @Nullable Change change,
      SourceRecord record,
      CdcException failure,
      Segment segment,
      List<Receipt> receipts) {
    var originals = List.of(new DeadLetter.Original(segment.ledger().partition(), record));
    if (!deadLetters.accepts(null, originals, segment.sequence(), failure)) {
      return false;
    }
    List<Consumer<Disposition>> settlers =
        IntStream.range(0, sinks.size())
            .filter(sink -> segment.ledger().isFor(sink, record))
            .mapToObj(sink -> receipts.get(sink).addFailed(change, record))
            .toList();
    deadLetters.add(
        null, change, originals, 1, failure, end -> settlers.forEach(settle -> settle.accept(end)));
    return true;
  }
}
