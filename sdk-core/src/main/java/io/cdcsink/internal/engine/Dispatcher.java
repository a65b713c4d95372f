package io.cdcsink.internal.engine;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceRecord;
import io.micrometer.core.instrument.Counter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Decodes a page's records, applies the pipeline's steps, and offers each change to every sink. */
final class Dispatcher {
  private final List<Step> steps;
  private final Declarations declarations;
  private final List<SinkBuffer> sinks;
  private final DeadLetters deadLetters;
  private final AtomicLong records = new AtomicLong();
  private final AtomicLong skipped = new AtomicLong();
  private final Counter recordsMeter;
  private final Counter skippedMeter;

  Dispatcher(Plan plan, List<SinkBuffer> sinks, DeadLetters deadLetters) {
    this.steps = plan.steps();
    this.declarations = new Declarations(plan.declared());
    this.sinks = sinks;
    this.deadLetters = deadLetters;
    recordsMeter = plan.metrics().counter("cdcsink.records.read", "pipeline", plan.name());
    skippedMeter = plan.metrics().counter("cdcsink.records.skipped", "pipeline", plan.name());
  }

  long records() {
    return records.get();
  }

  long skipped() {
    return skipped.get();
  }

  /** Returns false if a record has stopped the run. No checkpoint will pass that one. */
  boolean dispatch(Page page, Ledger ledger, Decoding decoding, Instant now) {
    Ledger.Segment segment = ledger.open(page.records(), records.get(), now);
    for (SourceRecord record : page.records()) {
      List<Change> changes = List.of();
      try {
        changes = decoding.decode(record);
        if (changes.isEmpty()) {
          skipped.incrementAndGet();
          skippedMeter.increment();
        }
      } catch (RuntimeException e) {
        if (!reject(null, record, segment, Failures.ofFunction("the format", e))) {
          boolean offsetIsEnough = page.next().cursor().isEmpty();
          segment.seal(offsetIsEnough ? Position.at(record.offset()) : null, decoding.state());
          return false;
        }
      }
      for (Change change : changes) {
        segment.date(change.sourceTime());
        if (!dispatch(change, record, segment)) {
          // The decoder's state is past this record, so the checkpoint stays before the page.
          segment.seal(null, Map.of());
          return false;
        }
      }
      records.incrementAndGet();
      recordsMeter.increment();
    }
    segment.seal(page.next(), decoding.state());
    return true;
  }

  private boolean dispatch(Change decoded, SourceRecord record, Ledger.Segment segment) {
    List<Change> changes;
    try {
      changes = declarations.apply(decoded);
    } catch (RuntimeException e) {
      return reject(decoded, record, segment, Failures.ofFunction("the format", e));
    }
    for (Change change : changes) {
      if (!shapeAndOffer(decoded, change, record, segment)) {
        return false;
      }
    }
    return true;
  }

  private boolean shapeAndOffer(
      Change decoded, Change change, SourceRecord record, Ledger.Segment segment) {
    Change shaped;
    try {
      shaped = Step.applyAll(steps, change);
    } catch (RuntimeException e) {
      return reject(change, record, segment, Failures.ofFunction("a filter or mapping", e));
    }
    segment.carry(decoded);
    for (SinkBuffer sink : sinks) {
      if (!segment.ledger().isFor(sink.index(), record)) {
        continue;
      }
      Receipt receipt = sink.receipt(change, record, segment);
      receipt.weigh(change);
      if (shaped == null) {
        receipt.settle(Fate.FILTERED);
      } else if (!sink.offer(shaped, receipt)) {
        return false;
      }
    }
    return true;
  }

  /** A failure before the sinks is one dead letter, which each of them counts. */
  private boolean reject(
      @Nullable Change change, SourceRecord record, Ledger.Segment segment, CdcException failure) {
    var originals = List.of(new DeadLetter.Original(segment.ledger().partition, record));
    if (!deadLetters.accepts(null, originals, segment.sequence, failure)) {
      return false;
    }
    List<Receipt> receipts =
        sinks.stream()
            .filter(s -> segment.ledger().isFor(s.index(), record))
            .map(s -> s.receipt(change, record, segment))
            .toList();
    deadLetters.add(
        null, change, originals, 1, failure, fate -> receipts.forEach(r -> r.settle(fate)));
    return true;
  }
}
