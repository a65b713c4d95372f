package io.cdcsink.checkpoint;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps checkpoints, by pipeline name and partition, outside the source. No method may block, and
 * calls can overlap. An {@link UnavailableException} is retried; a {@link SetupException} stops the
 * pipeline.
 */
public interface CheckpointStore {

  /** Connects. Called before anything else, and again for each run. */
  default Mono<Void> open() {
    return Mono.empty();
  }

  /** All of the pipeline's checkpoints, by partition. A damaged one is an error, never absent. */
  Mono<Map<String, Checkpoint>> load(String pipeline);

  /**
   * Stores each checkpoint durably, unless the stored one has a higher offset: a former owner must
   * not move it back.
   */
  Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints);

  /** Replaces all of the pipeline's checkpoints, even by earlier ones or by none. */
  Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints);

  /** Like {@link #load}, on a store that is not open, while another process may be using it. */
  default Mono<Map<String, Checkpoint>> peek(String pipeline) {
    return Mono.usingWhen(
        Mono.just(this), store -> open().then(Mono.defer(() -> load(pipeline))), store -> close());
  }

  /** Notes that the pipeline counts as running for so long from now. A run keeps renewing this. */
  default Mono<Void> lease(String pipeline, Duration term) {
    return Mono.empty();
  }

  /** Whether a {@link #lease} still holds. While one does, operators' resets are refused. */
  default Mono<Boolean> isLeased(String pipeline) {
    return Mono.just(false);
  }

  /** Releases the resources that {@link #open()} took. */
  default Mono<Void> close() {
    return Mono.empty();
  }

  /**
   * Finds what would keep the store from opening, and changes nothing. {@link #close()} follows,
   * and then {@link #peek}, which must create nothing either. Default: it is reported as not
   * checked.
   */
  default Flux<Finding> check() {
    return Flux.just(
        Finding.notChecked("This kind of store has no check, so its checkpoints were not read."));
  }
}
