package io.cdcsink.internal.engine.delivery;

import io.cdcsink.change.Change;
import io.cdcsink.change.Header;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.metrics.Disposition;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.status.DeadLetterNote;
import io.micrometer.core.instrument.Counter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;

/** Sends failed changes to the queue, or stops the run where a dead letter is not allowed. */
public final class DeadLetters {
  private static final Logger log = LoggerFactory.getLogger(DeadLetters.class);
  private static final int MAX_BATCH = 500;
  private static final long MAX_BATCH_BYTES = 4 << 20;
  private static final int MAX_NOTES = 50;

  private final Plan plan;
  private final Loop loop;
  private final Retrier retrier;
  private final Consumer<CdcException> fail;
  // Bounded by the sinks' buffers, in which a change counts until its letter is acknowledged.
  private final Deque<Unsent> unsent = new ArrayDeque<>();
  private final Deque<Long> recentSequences = new ArrayDeque<>();
  private final Counter meter;
  private volatile List<DeadLetterNote> notes = List.of();
  private Disposable call = () -> {};
  private boolean sending;
  private boolean broken;

  private record Unsent(DeadLetter letter, Consumer<Disposition> settle) {}

  public DeadLetters(Plan plan, Loop loop, Retrier retrier, Consumer<CdcException> fail) {
    this.plan = plan;
    this.loop = loop;
    this.retrier = retrier;
    this.fail = fail;
    meter = plan.metrics().counter("cdcsink.dead.letters", "pipeline", plan.name());
  }

  /**
   * Takes over a sink's failed change, or returns false if the failure has stopped the run instead.
   *
   * @param holdKey holds back the change's key, and gives what releases the key after the letter
   */
  boolean reject(String sink, Pending pending, CdcException failure, Supplier<Runnable> holdKey) {
    if (!accepts(sink, pending.originals(), pending.sequence(), failure)) {
      pending.settle(Disposition.UNFINISHED);
      return false;
    }
    Runnable releaseKey = holdKey.get();
    add(
        sink,
        pending.change(),
        pending.originals(),
        Math.max(1, pending.attempts()),
        failure,
        disposition -> {
          pending.settle(disposition);
          releaseKey.run();
        });
    return true;
  }

  /** Whether the failure can become a dead letter. If not, it stops the run. */
  public boolean accepts(
      @Nullable String sink,
      List<DeadLetter.Original> records,
      long sequence,
      CdcException failure) {
    CdcException stop = whyNot(sink, records.get(records.size() - 1), sequence, failure);
    if (stop != null) {
      fail.accept(stop);
    }
    return stop == null;
  }

  private @Nullable CdcException whyNot(
      @Nullable String sink, DeadLetter.Original last, long sequence, CdcException failure) {
    if (failure instanceof SetupException) {
      return sink == null ? failure : Failures.ofSink(sink, failure);
    }
    String what = describe(sink, last, failure);
    if (Header.find(last.record().headers(), DeadLetter.HEADER) != null) {
      return new SetupException(
          "Topic %s holds dead letters, not changes. Leave it out of the source's topics."
              .formatted(last.record().topic()));
    }
    if (plan.deadLetters() == null) {
      return new SetupException(
          "Stopped before %s. Mend the cause, or set a dead-letter queue (deadLetters) to put such records aside."
              .formatted(what));
    }
    Plan.DeadLetterLimit flood = plan.deadLetterLimit();
    while (!recentSequences.isEmpty()
        && recentSequences.element() <= sequence - flood.outOfRecords()) {
      recentSequences.remove();
    }
    if (recentSequences.size() >= flood.max()) {
      return new SetupException(
          ("Stopped at a flood of dead letters, more than %d in %d records. The last is %s. Mend the"
                  + " cause and start again, or raise the limit (deadLetterLimit).")
              .formatted(flood.max(), flood.outOfRecords(), what));
    }
    recentSequences.add(sequence);
    log.warn("Dead letter for {}", what);
    return null;
  }

  private String describe(
      @Nullable String sink, DeadLetter.Original original, CdcException failure) {
    return position(original)
        + (sink == null ? "" : ", in sink " + sink)
        + ": "
        + Failures.reason(failure);
  }

  /** Queues a letter that {@link #accepts} allowed. */
  public void add(
      @Nullable String sink,
      @Nullable Change change,
      List<DeadLetter.Original> records,
      int attempts,
      CdcException failure,
      Consumer<Disposition> settle) {
    var letter =
        new DeadLetter(
            loop.now(),
            plan.name(),
            sink,
            Failures.reason(failure),
            failure.detail(),
            attempts,
            change,
            records);
    unsent.add(new Unsent(letter, settle));
  }

  public void flush() {
    DeadLetterQueue queue = plan.deadLetters();
    if (sending || unsent.isEmpty() || queue == null) {
      return;
    }
    sending = true;
    List<DeadLetter> letters = nextBatch();
    call =
        retrier.retry(
            Outages.DEAD_LETTERS,
            () -> loop.within(Retrier.CALL_TIMEOUT, () -> queue.send(letters)),
            done -> {
              sending = false;
              note(letters);
              for (int i = 0; i < letters.size() && !unsent.isEmpty(); i++) {
                unsent.remove().settle.accept(Disposition.DEAD_LETTERED);
              }
            },
            failure -> {
              broken = true;
              fail.accept(failure);
            });
  }

  private void note(List<DeadLetter> sent) {
    meter.increment(sent.size());
    Stream<DeadLetterNote> newestFirst =
        IntStream.range(0, sent.size()).mapToObj(i -> toNote(sent.get(sent.size() - 1 - i)));
    notes = Stream.concat(newestFirst, notes.stream()).limit(MAX_NOTES).toList();
  }

  private DeadLetterNote toNote(DeadLetter letter) {
    Change change = letter.change();
    return new DeadLetterNote(
        letter.id(),
        letter.time(),
        letter.sink(),
        change == null ? null : change.table().toString(),
        position(letter.records().get(letter.records().size() - 1)),
        letter.reason());
  }

  private String position(DeadLetter.Original original) {
    return plan.source().describe(original.partition(), original.record().offset());
  }

  /** Newest first. Called from any thread. */
  public List<DeadLetterNote> recent() {
    return notes;
  }

  private List<DeadLetter> nextBatch() {
    List<DeadLetter> letters = new ArrayList<>();
    long bytes = 0;
    for (Unsent next : unsent) {
      if (letters.size() == MAX_BATCH || bytes >= MAX_BATCH_BYTES) {
        break;
      }
      letters.add(next.letter);
      bytes += next.letter.records().stream().mapToLong(r -> r.record().size()).sum();
    }
    return List.copyOf(letters);
  }

  public boolean isBusy() {
    return !unsent.isEmpty() && !broken;
  }

  public void abandonAll() {
    call.dispose();
    unsent.forEach(letter -> letter.settle.accept(Disposition.UNFINISHED));
    unsent.clear();
  }
}
