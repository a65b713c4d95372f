package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.status.Notice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/**
 * Reads a source for one run. No method may block. An {@link UnavailableException} is retried with
 * backoff; a {@link SetupException} stops the pipeline.
 */
public interface SourceReader {

  /**
   * The next pages, a bounded amount; or nothing, once a bounded source has ended. The pipeline has
   * one read open at a time, and opens none while its buffers are full.
   *
   * @param paused partitions to leave alone, never all of them. If there are any, answer soon, with
   *     no pages if need be, so that the set can change
   */
  Mono<List<Page>> read(Set<String> paused);

  /** Says that everything before these checkpoints is finished, whether or not a store has them. */
  default Mono<Void> commit(Map<String, Checkpoint> checkpoints) {
    return Mono.empty();
  }

  /**
   * False while the reader waits to be given its partitions, or told that it has none. From any
   * thread.
   */
  default boolean isReady() {
    return true;
  }

  /**
   * True while the open read cannot answer until all earlier pages are committed. A sink that
   * stages changes then commits at once. From any thread.
   */
  default boolean waitsForCommit() {
    return false;
  }

  /**
   * Whether the last read failed only because another process reads the source, so that this run is
   * a standby. Called from any thread.
   */
  default boolean isStandby() {
    return false;
  }

  /** The last known end of each partition, for lag. Called from any thread. */
  default Map<String, Long> endOffsets() {
    return Map.of();
  }

  /**
   * Asks for the ends that all of the source's partitions have now, whichever reader owns them.
   * Joined documents wait until their state has reached these. Default: {@link #endOffsets()}.
   */
  default Mono<Map<String, Long>> fetchEnds() {
    return Mono.fromSupplier(this::endOffsets);
  }

  /**
   * The latest migrations that the source's catalog has shown to change old rows, a bounded number.
   * The pipeline logs each once. Called from any thread.
   */
  default List<Notice> notices() {
    return List.of();
  }

  /** Releases the reader's connections when the run ends. */
  default Mono<Void> close() {
    return Mono.empty();
  }
}
