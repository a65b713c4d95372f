package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.plan.FirstStage;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Retrier;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Follows how far the documents' state has come in the first stage, for the second stage. */
final class StateWatch implements FirstStage {
  private static final Duration QUIET = Duration.ofSeconds(1);

  private final Partitions partitions;
  private final SinkBuffer state;
  private final Loop loop;
  private final Retrier retrier;
  private final Consumer<CdcException> fail;
  private final Sinks.One<Progress> last = Sinks.one();
  private @Nullable Reading reading;
  private Disposable asking = () -> {};
  private int assignment = -1;
  private int timesAskedAgain;
  private @Nullable Map<String, Long> ends;
  private Instant assignedAt = Instant.MAX;
  private Instant lastUnableToRead = Instant.MIN;
  private boolean couldRead;

  /** By partition: where reading stood when it first met a change from after the assignment. */
  private @Nullable Map<String, Long> present;

  StateWatch(
      Partitions partitions,
      SinkBuffer state,
      Loop loop,
      Retrier retrier,
      Consumer<CdcException> fail) {
    this.partitions = partitions;
    this.state = state;
    this.loop = loop;
    this.retrier = retrier;
    this.fail = fail;
  }

  /** Call it after each event, once the source is up. */
  void advance(Reading current, boolean canRead) {
    reading = current;
    if (!canRead || !couldRead) {
      lastUnableToRead = loop.now();
    }
    couldRead = canRead;
    if (assignment != dueAssignment()) {
      askForEnds(current.reader);
    }
    if (present == null && current.intake.hasReadUpTo(assignedAt)) {
      present = byPartition(Ledger::readOffset);
    }
  }

  private void askForEnds(SourceReader reader) {
    int asked = dueAssignment();
    assignment = asked;
    assignedAt = loop.now();
    lastUnableToRead = assignedAt;
    ends = null;
    present = null;
    asking.dispose();
    asking =
        retrier.retry(
            "the source's log",
            () -> loop.within(Retrier.CALL_TIMEOUT, reader::fetchEnds),
            answer -> ends = asked == assignment ? requireNonNull(answer) : ends,
            fail);
  }

  private int dueAssignment() {
    return partitions.assignmentCount() + timesAskedAgain;
  }

  @Override
  public void askAgain() {
    loop.post(() -> timesAskedAgain++);
  }

  boolean awaitsEnds() {
    return assignment >= 0 && ends == null;
  }

  private Map<String, Long> byPartition(Function<Ledger, Long> offset) {
    return partitions.ledgers().stream().collect(Collectors.toMap(Ledger::partition, offset));
  }

  private Progress snapshot(Phase phase) {
    Reading current = reading;
    if (current == null || (phase == Phase.RUNNING && assignment != dueAssignment())) {
      return new Progress(phase, assignment, null, Map.of(), false, 0);
    }
    Map<String, Long> finished = byPartition(ledger -> ledger.finishedBy(state.index()));
    Instant settled = loop.now().minus(QUIET);
    boolean isQuiet =
        couldRead
            && lastUnableToRead.isBefore(settled)
            && current.intake.lastRecords().isBefore(settled)
            && state.use().records() == 0;
    boolean hasPresent =
        present != null
            && present.entrySet().stream()
                .allMatch(p -> finished.getOrDefault(p.getKey(), Long.MAX_VALUE) >= p.getValue());
    Map<String, Long> liveEnds = current.reader.endOffsets();
    long unread =
        partitions.ledgers().stream()
            .mapToLong(l -> liveEnds.getOrDefault(l.partition(), 0L) - Math.max(0, l.readOffset()))
            .filter(records -> records > 0)
            .sum();
    return new Progress(
        phase, assignment, ends, finished, isQuiet || hasPresent, unread + state.use().records());
  }

  void end(boolean readAll) {
    asking.dispose();
    last.tryEmitValue(snapshot(readAll ? Phase.READ_ALL : Phase.STOPPED)).orThrow();
  }

  @Override
  public Mono<Progress> progress() {
    return Mono.firstWithSignal(
        last.asMono(),
        Mono.create(reply -> loop.post(() -> reply.success(snapshot(Phase.RUNNING)))));
  }

  @Override
  public Mono<Void> ended() {
    return last.asMono().then();
  }
}
