package io.cdcsink.internal.engine.intake;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceReader;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Moves each answer of the source through three stages, which overlap: it is fetched, decoded on
 * the workers, and handed to the {@link Dispatcher}. At most two answers are on their way.
 */
public final class Intake {
  private final SourceReader reader;
  private final Partitions partitions;
  private final FlowControl flow;
  private final Dispatcher dispatcher;
  private final Loop loop;
  private final Retrier retrier;
  private final Consumer<CdcException> fail;

  private final Deque<Fetch> undecoded = new ArrayDeque<>();
  private final Deque<Fetch> decoded = new ArrayDeque<>();
  private Disposable read = () -> {};
  private Disposable decoding = () -> {};
  private boolean isReading;
  private boolean answered;
  private boolean sourceEnded;
  private @Nullable CdcException sourceFailure;
  private boolean ended;
  private boolean stopped;
  private Instant lastRecords;
  private @Nullable Instant readUpTo;
  private volatile Instant lastPoll;

  public Intake(
      SourceReader reader,
      Partitions partitions,
      FlowControl flow,
      Dispatcher dispatcher,
      Loop loop,
      Retrier retrier,
      Consumer<CdcException> fail) {
    this.reader = reader;
    this.partitions = partitions;
    this.flow = flow;
    this.dispatcher = dispatcher;
    this.loop = loop;
    this.retrier = retrier;
    this.fail = fail;
    lastPoll = loop.now();
    lastRecords = lastPoll;
  }

  public void advance() {
    while (!stopped && !ended && flow.shouldRead()) {
      Fetch next = decoded.poll();
      // First, so that the source fetches while these pages are dispatched.
      readIfDue();
      if (next == null) {
        break;
      }
      flow.sourceAnswered(next.records(), next.unread());
      lastRecords = next.records() > 0 ? loop.now() : lastRecords;
      readUpTo = next.readUpTo(loop.now());
      if (!next.pages().stream().allMatch(dispatcher::dispatch)) {
        stop();
      }
      endIfDrained();
    }
  }

  private void readIfDue() {
    Fetch ahead = decoded.isEmpty() ? undecoded.peek() : decoded.peek();
    if (!isReading
        && (ahead == null
            || (undecoded.size() + decoded.size() == 1 && flow.shouldReadAhead(ahead.bytes())))) {
      isReading = true;
      read =
          retrier.retry(
              Outages.SOURCE,
              () ->
                  stopped ? Mono.never() : reader.read(flow.partitionsToPause(partitions::ledgers)),
              this::onAnswer,
              this::onSourceFailure);
    }
  }

  private void onAnswer(@Nullable List<Page> pages) {
    answered = true;
    lastPoll = loop.now();
    partitions.markKeepers().forEach(MarkKeeper::sourceAnswered);
    if (pages == null) {
      sourceEnded = true;
      endIfDrained();
      return;
    }
    isReading = false;
    // An empty answer goes the same way, which ends an outage of the format under a former reader.
    if (!stopped) {
      undecoded.add(new Fetch(pages, partitions, reader.endOffsets()));
      if (undecoded.size() == 1) {
        decode(undecoded.element());
      }
    }
  }

  /** The records before the failure are dispatched first, so that the run stops right at it. */
  private void onSourceFailure(CdcException failure) {
    sourceFailure = failure;
    endIfDrained();
  }

  private void endIfDrained() {
    if (hasUndispatched()) {
      return;
    }
    if (sourceFailure != null) {
      fail.accept(sourceFailure);
    } else if (sourceEnded && !stopped) {
      ended = true;
      flow.endBacklog();
      dispatcher.setInputEnded(true);
    }
  }

  /**
   * Prepares and decodes in one call. A return to the loop in between would wait there until the
   * answer before had been dispatched.
   */
  private void decode(Fetch fetch) {
    decoding =
        retrier.retry(
            Outages.FORMAT,
            () ->
                loop.within(Retrier.CALL_TIMEOUT, fetch::prepare)
                    .then(fetch.decode(loop.workers()).onErrorMap(Intake::brokenDecoder)),
            done -> onDecoded(),
            fail);
  }

  private void onDecoded() {
    if (!stopped) {
      decoded.add(undecoded.remove());
      if (!undecoded.isEmpty()) {
        decode(undecoded.element());
      }
    }
  }

  /** A bad record is a result of decoding, so this is a fault that trying again would not mend. */
  private static CdcException brokenDecoder(Throwable error) {
    CdcException failure = Failures.ofIo(error);
    return failure instanceof SetupException
        ? failure
        : new SetupException(
            "The run cannot go on after " + Failures.reason(failure) + ".", failure);
  }

  /** Pages that are not dispatched are in no ledger, so they will be read again. */
  public void stop() {
    stopped = true;
    decoding.dispose();
    undecoded.clear();
    decoded.clear();
    flow.endBacklog();
  }

  /** Also ends the read that is open, since its reader is about to be closed. */
  public void abandon() {
    stop();
    read.dispose();
    dispatcher.setInputEnded(false);
  }

  /** When records last came, or now if some are still on their way to the dispatcher. */
  public Instant lastRecords() {
    return hasUndispatched() ? loop.now() : lastRecords;
  }

  /** Whether the last answer showed that the source has no records left from before this time. */
  public boolean hasReadUpTo(Instant time) {
    return readUpTo != null && !readUpTo.isBefore(time);
  }

  /** Whether only the source keeps records from coming. */
  public boolean wantsRecords() {
    return !stopped && flow.shouldRead();
  }

  private boolean hasUndispatched() {
    return !undecoded.isEmpty() || !decoded.isEmpty();
  }

  public boolean hasAnswered() {
    return answered;
  }

  /** Whether a bounded source has ended, and all its pages are dispatched. */
  public boolean hasEnded() {
    return ended;
  }

  public Instant lastPoll() {
    return lastPoll;
  }
}
