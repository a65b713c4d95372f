package io.cdcsink.format;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.source.SourceRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Decodes one topic of one partition, in order, one call at a time. The decoders of different
 * partitions can run at the same time. No method may block.
 */
@FunctionalInterface
public interface Decoder {

  /**
   * The record's changes; none if it is no row change. A {@link SetupException} stops the pipeline,
   * and any other exception makes the record a dead letter.
   */
  List<Change> decode(SourceRecord record);

  /**
   * Fetches any schemas that are needed to decode these records, which come next. An {@link
   * io.cdcsink.failure.UnavailableException} is retried.
   */
  default Mono<Void> prepare(List<SourceRecord> records) {
    return Mono.empty();
  }

  /** A little text to keep in the checkpoint, or null. It must hold no row contents. */
  default @Nullable String state() {
    return null;
  }

  /** The name of the format that its records have turned out to have, if it can tell. */
  default @Nullable String formatName() {
    return null;
  }
}
