package io.cdcsink.internal.engine;

import io.cdcsink.source.SourceReader;
import reactor.core.publisher.Mono;

/**
 * One reader of the source, and the parts that call it.
 *
 * @param close closes the reader once, however often it is subscribed to
 */
record Reading(SourceReader reader, Mono<Void> close, Intake intake, Committer committer) {

  /** Ends the calls that are under way, since the reader is about to be closed. */
  void abandon() {
    intake.abandon();
    committer.abandon();
  }
}
