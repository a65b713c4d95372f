package io.cdcsink.cli.internal.status;

import io.cdcsink.failure.CdcException;
import io.cdcsink.operations.DeadLetters;
import io.cdcsink.operations.DeadLetters.Group;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * The dead letters that wait in the queue, of earlier runs too. The queue is read in the
 * background, only while someone asks, and for at most a twentieth of the time.
 */
final class WaitingLetters {
  private static final int REST_PER_READ = 19;
  private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(5);

  private final DeadLetters letters;
  private final LongSupplier written;
  private final AtomicBoolean isReading = new AtomicBoolean();
  private volatile Read last;

  /**
   * @param queue null if the pipeline has none
   * @param count null if unknown
   * @param error why the queue could not be read
   */
  record Letters(
      @Nullable String queue, @Nullable Long count, List<Group> groups, @Nullable String error) {}

  private record Read(Letters letters, long written, Instant time, Instant restUntil) {}

  /** {@code written} counts the letters that this run has added. */
  WaitingLetters(DeadLetters letters, LongSupplier written) {
    this.letters = letters;
    this.written = written;
    last = new Read(unknown(null), 0, Instant.EPOCH, Instant.EPOCH);
  }

  /** What the last read found. Starts another read if that one is older than {@code maxAge}. */
  Letters get(Duration maxAge) {
    if (letters.queue() == null) {
      return new Letters(null, 0L, List.of(), null);
    }
    Read read = last;
    Instant now = Instant.now();
    boolean hasGrown = written.getAsLong() != read.written;
    if ((hasGrown || now.isAfter(read.time.plus(maxAge)))
        && now.isAfter(read.restUntil)
        && isReading.compareAndSet(false, true)) {
      Schedulers.boundedElastic().schedule(this::read);
    }
    return hasGrown && read.letters.groups.isEmpty() ? unknown(read.letters.error) : read.letters;
  }

  private void read() {
    Instant start = Instant.now();
    long writtenBefore = written.getAsLong();
    Letters found;
    try {
      List<Group> groups = letters.list().groups();
      found =
          new Letters(letters.queue(), groups.stream().mapToLong(Group::count).sum(), groups, null);
    } catch (RuntimeException e) {
      found = unknown(e instanceof CdcException ? e.getMessage() : e.getClass().getName());
    }
    Instant end = Instant.now();
    Duration rest = Duration.between(start, end).multipliedBy(REST_PER_READ);
    // A read that failed has mostly waited, and is no measure of the queue's length.
    last =
        new Read(
            found, writtenBefore, end, end.plus(found.count == null ? REST_AFTER_FAILURE : rest));
    isReading.set(false);
  }

  private Letters unknown(@Nullable String error) {
    return new Letters(letters.queue(), null, List.of(), error);
  }
}
