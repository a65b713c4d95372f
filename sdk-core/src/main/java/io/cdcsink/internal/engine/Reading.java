package io.cdcsink.internal.engine;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.delivery.DeadLetters;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.intake.FlowControl;
import io.cdcsink.internal.engine.intake.Intake;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.progress.Committer;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.source.SourceReader;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work of one reader of the source: reading, writing and committing, up to the last commit. */
final class Reading {
  private static final Logger log = LoggerFactory.getLogger(Reading.class);
  static final Duration LAST_COMMIT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration LAST_MARKS_TIMEOUT = Duration.ofSeconds(3);

  private enum Phase {
    READING,
    DRAINING,
    COMMITTING
  }

  final SourceReader reader;
  final Intake intake;
  final Committer committer;
  private final Partitions partitions;
  private final List<SinkBuffer> sinks;
  private final FlowControl flow;
  private final DeadLetters deadLetters;
  private final Loop loop;
  private final Consumer<CdcException> abort;
  private volatile Phase phase = Phase.READING;
  private boolean abandoned;
  private boolean waitsForMarks = true;

  Reading(
      SourceReader reader,
      Intake intake,
      Committer committer,
      Partitions partitions,
      List<SinkBuffer> sinks,
      FlowControl flow,
      DeadLetters deadLetters,
      Loop loop,
      Consumer<CdcException> abort) {
    this.reader = reader;
    this.intake = intake;
    this.committer = committer;
    this.partitions = partitions;
    this.sinks = sinks;
    this.flow = flow;
    this.deadLetters = deadLetters;
    this.loop = loop;
    this.abort = abort;
  }

  /** From any thread. */
  boolean isEnding() {
    return phase != Phase.READING;
  }

  /** Sends the batches and the dead letters that are due. */
  void write() {
    if (phase != Phase.COMMITTING) {
      for (SinkBuffer sink : sinks) {
        sink.flush(flow.howManyToSend(sink));
        boolean noMoreComes =
            phase == Phase.DRAINING || intake.hasEnded() || reader.waitsForCommit();
        sink.commitStaged(partitions.isRevoking() || (noMoreComes && !sink.isWriting()));
      }
      deadLetters.flush();
    }
  }

  /** Moves the marks, and then the checkpoints. Returns true once the last commit is done. */
  boolean commit() {
    List<MarkKeeper> keepers = partitions.markKeepers();
    List<Ledger> ledgers = keepers.isEmpty() ? List.of() : partitions.ledgers();
    boolean allWritten = intake.hasEnded() && sinks.stream().allMatch(SinkBuffer::isEmpty);
    if (phase == Phase.DRAINING
        ? sinks.stream().noneMatch(SinkBuffer::isBusy) && !deadLetters.isBusy()
        : phase == Phase.READING
            && allWritten
            && keepers.stream().allMatch(keeper -> keeper.isCurrent(ledgers))) {
      beginLastCommit();
    }
    boolean hurry = allWritten || phase == Phase.COMMITTING || partitions.isRevoking();
    keepers.forEach(keeper -> keeper.advance(ledgers, hurry, committer::marksMoved));
    committer.advance();
    return phase == Phase.COMMITTING
        && committer.isDone()
        && !(waitsForMarks && keepers.stream().anyMatch(keeper -> keeper.isBusy(ledgers)));
  }

  /** Stops reading, and gives the sinks this long to finish the changes that they have. */
  void drain(Duration timeout) {
    phase = Phase.DRAINING;
    intake.stop();
    loop.after(
        timeout,
        () -> {
          if (phase == Phase.DRAINING && !abandoned) {
            log.warn("Stopping with changes unfinished. The next run reads them again");
            beginLastCommit();
          }
        });
  }

  private void beginLastCommit() {
    phase = Phase.COMMITTING;
    sinks.forEach(SinkBuffer::abandonAll);
    deadLetters.abandonAll();
    committer.finish();
    // Changes that a sink does not mark in time are not committed, and the next run reads them
    // again.
    loop.after(LAST_MARKS_TIMEOUT, () -> waitsForMarks = false);
    loop.after(
        LAST_COMMIT_TIMEOUT,
        () -> {
          if (!abandoned) {
            abort.accept(
                new UnavailableException(
                    "The last checkpoint was not committed: %s. Nothing is lost: the next run reads a little again."
                        .formatted(committer.whyNotDone())));
          }
        });
  }

  /** Ends the calls that are under way, since the reader is about to be closed. */
  void abandon() {
    abandoned = true;
    intake.abandon();
    committer.abandon();
  }
}
