package io.cdcsink.source;

import java.util.function.LongFunction;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/**
 * A source of the records that a publisher gives, as one partition, read with backpressure.
 * Immutable.
 */
public final class FluxSource implements Source {
  private final LongFunction<? extends Publisher<SourceRecord>> records;
  private final boolean isResumable;

  private FluxSource(LongFunction<? extends Publisher<SourceRecord>> records, boolean isResumable) {
    this.records = records;
    this.isResumable = isResumable;
  }

  /** Each run subscribes anew and takes every record, numbering them itself. */
  public static FluxSource of(Publisher<SourceRecord> records) {
    return new FluxSource(
        next -> {
          long now = System.currentTimeMillis();
          Origin run = Origin.of("flux@" + now, now);
          return Flux.from(records).index((i, record) -> record.atOffset(next + i).from(run));
        },
        false);
  }

  /**
   * For records that can be read again, with a checkpoint store.
   *
   * @param recordsFrom gives the records, with rising offsets, from an offset on (0 at first)
   */
  public static FluxSource resuming(LongFunction<? extends Publisher<SourceRecord>> recordsFrom) {
    return new FluxSource(recordsFrom, true);
  }

  @Override
  public boolean isResumable() {
    return isResumable;
  }

  @Override
  public boolean keepsCheckpoints() {
    return false;
  }

  @Override
  public String describe(String partition, long offset) {
    return "the publisher's record at offset " + offset;
  }

  @Override
  public SourceReader open(Assignments assignments) {
    return new FluxReader(records, assignments);
  }
}
