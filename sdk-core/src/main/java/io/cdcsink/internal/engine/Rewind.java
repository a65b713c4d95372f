package io.cdcsink.internal.engine;

import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.engine.intake.Partitions;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.runtime.Loop;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/**
 * Replaces the reader when a sink may have lost changes. The new reader takes the partitions on
 * again, and that is where each sink's place is found.
 */
final class Rewind {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final Loop loop;
  private final Partitions partitions;
  private final Supplier<Mono<Void>> closeReader;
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
      Supplier<Mono<Void>> closeReader,
      Runnable openReader,
      Consumer<CdcException> abort) {
    this.loop = loop;
    this.partitions = partitions;
    this.closeReader = closeReader;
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
      reading.intake.stop();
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

    loop.call(
        closeReader,
        closed -> {
          stage = Stage.NONE;
          openReader.run();
        },
        abort);
  }
}
