package io.cdcsink.internal.engine;

import io.cdcsink.failure.CdcException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import reactor.core.Disposable;

/**
 * Replaces the reader when a sink may have lost changes. The new reader takes the partitions on
 * again, and that is where each sink's place is found.
 */
final class Rewind {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final Loop loop;
  private final Partitions partitions;
  private final List<SinkBuffer> sinks;
  private final Runnable openReader;
  private final Consumer<CdcException> abort;
  private Stage stage = Stage.NONE;
  private Disposable timer = () -> {};

  private enum Stage {
    NONE,
    /** The sinks with no marks finish their changes, so that they need not get them twice. */
    WAITING,
    OVERDUE,
    REPLACING_READER
  }

  Rewind(
      Loop loop,
      Partitions partitions,
      List<SinkBuffer> sinks,
      Runnable openReader,
      Consumer<CdcException> abort) {
    this.loop = loop;
    this.partitions = partitions;
    this.sinks = sinks;
    this.openReader = openReader;
    this.abort = abort;
  }

  boolean isNeeded() {
    return partitions.markKeepers().stream().anyMatch(MarkKeeper::needsReplay);
  }

  boolean isReplacingReader() {
    return stage == Stage.REPLACING_READER;
  }

  void advance(Reading reading) {
    if (stage == Stage.NONE) {
      stage = Stage.WAITING;
      reading.intake().stop();
      timer = loop.after(LONGEST_WAIT, () -> stage = Stage.OVERDUE);
    }
    if (stage == Stage.OVERDUE
        || partitions.ledgers().stream().allMatch(ledger -> ledger.delivered() >= 0)) {
      replace(reading);
    }
  }

  private void replace(Reading reading) {
    stage = Stage.REPLACING_READER;
    timer.dispose();
    reading.abandon();
    partitions.dropForReplay();
    sinks.forEach(SinkBuffer::inputResumed);
    loop.call(
        reading::close,
        closed -> {
          stage = Stage.NONE;
          openReader.run();
        },
        abort);
  }
}
