package io.cdcsink.sink;

import io.cdcsink.internal.shared.Arguments;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How the engine batches, buffers and retries for a sink. Immutable: each {@code with} method
 * returns a copy. A change counts with its record's bytes, or with more if it takes more once
 * decoded.
 */
public final class Delivery {
  private int lanes = 2;
  private int batchRecords = 2_000;
  private long batchBytes = 8 << 20;
  private int bufferRecords = 20_000;
  private long bufferBytes = 32 << 20;
  private Duration firstBackoff = Duration.ofMillis(100);
  private Duration maxBackoff = Duration.ofSeconds(10);
  private int attempts = 20;
  private Duration writeTimeout = Duration.ofSeconds(60);
  private @Nullable Duration outageLimit;

  private Delivery() {}

  /** The defaults that each {@code with} method names. */
  public static Delivery defaults() {
    return new Delivery();
  }

  /** How many batches can be in flight; a key is in one of them at a time. Default 2. */
  public Delivery withLanes(int count) {
    Arguments.between("lanes", count, 1, 256);
    return copy(copy -> copy.lanes = count);
  }

  /** The most in one batch; a larger record goes alone. Default 2,000 changes and 8 MiB. */
  public Delivery withBatch(int records, long bytes) {
    Arguments.positive("a batch's limits", Math.min(records, bytes));
    return copy(
        copy -> {
          copy.batchRecords = records;
          copy.batchBytes = bytes;
        });
  }

  /**
   * The most that may be unfinished before reading pauses. A change that a newer one has replaced
   * counts only with a few bytes. Any other takes about 2 KB of heap beside its record. Default
   * 20,000 changes and 32 MiB.
   */
  public Delivery withBuffer(int records, long bytes) {
    Arguments.positive("a buffer's limits", Math.min(records, bytes));
    return copy(
        copy -> {
          copy.bufferRecords = records;
          copy.bufferBytes = bytes;
        });
  }

  /**
   * The wait after a failure, which doubles up to {@code max}; each is cut at random by up to half.
   * Default 100 ms to 10 s.
   */
  public Delivery withBackoff(Duration first, Duration max) {
    Arguments.duration("the first backoff", first);
    if (Arguments.duration("the longest backoff", max).compareTo(first) < 0) {
      throw new IllegalArgumentException("the first backoff must be no longer than the longest");
    }
    return copy(
        copy -> {
          copy.firstBackoff = first;
          copy.maxBackoff = max;
        });
  }

  /** How often to try a change that may succeed later, before its dead letter. Default 20. */
  public Delivery withAttempts(int count) {
    Arguments.positive("attempts", count);
    return copy(copy -> copy.attempts = count);
  }

  /** How long a write may take before it counts as an outage. Default 60 s. */
  public Delivery withWriteTimeout(Duration timeout) {
    Arguments.duration("the write timeout", timeout);
    return copy(copy -> copy.writeTimeout = timeout);
  }

  /** Once an outage has lasted this long, changes become dead letters. By default, never. */
  public Delivery withOutageLimit(Duration limit) {
    Arguments.durationOrZero("the outage limit", limit);
    return copy(copy -> copy.outageLimit = limit);
  }

  /** See {@link #withLanes}. */
  public int lanes() {
    return lanes;
  }

  /** See {@link #withBatch}. */
  public int batchRecords() {
    return batchRecords;
  }

  /** See {@link #withBatch}. */
  public long batchBytes() {
    return batchBytes;
  }

  /** See {@link #withBuffer}. */
  public int bufferRecords() {
    return bufferRecords;
  }

  /** See {@link #withBuffer}. */
  public long bufferBytes() {
    return bufferBytes;
  }

  /** See {@link #withBackoff}. */
  public Duration firstBackoff() {
    return firstBackoff;
  }

  /** See {@link #withBackoff}. */
  public Duration maxBackoff() {
    return maxBackoff;
  }

  /** See {@link #withAttempts}. */
  public int attempts() {
    return attempts;
  }

  /** See {@link #withWriteTimeout}. */
  public Duration writeTimeout() {
    return writeTimeout;
  }

  /** See {@link #withOutageLimit}. Null for none. */
  public @Nullable Duration outageLimit() {
    return outageLimit;
  }

  private Delivery copy(Consumer<Delivery> edit) {
    var copy = new Delivery();
    copy.lanes = lanes;
    copy.batchRecords = batchRecords;
    copy.batchBytes = batchBytes;
    copy.bufferRecords = bufferRecords;
    copy.bufferBytes = bufferBytes;
    copy.firstBackoff = firstBackoff;
    copy.maxBackoff = maxBackoff;
    copy.attempts = attempts;
    copy.writeTimeout = writeTimeout;
    copy.outageLimit = outageLimit;
    edit.accept(copy);
    return copy;
  }
}
