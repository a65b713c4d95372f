package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** How a {@link SourceReader} tells the pipeline which partitions it owns. Thread-safe. */
public interface Assignments {

  /**
   * Takes partitions on, and answers where to go on in the partitions that have a checkpoint. Call
   * it within {@link SourceReader#read}, before their first page, and fail that read if this fails.
   */
  Mono<Map<String, Position>> assign(List<Partition> partitions);

  /**
   * Gives partitions up, after a short wait for what was read from them, and answers with their
   * last checkpoints for the source to commit.
   */
  Mono<Map<String, Checkpoint>> revoke(Set<String> partitions);

  /** Drops partitions that another reader may own already. Nothing is committed for them. */
  void lose(Set<String> partitions);

  /** The pipeline's name, by which a source can tell whose checkpoint it keeps. */
  default String pipelineName() {
    return "";
  }

  /**
   * For a source that can lose its checkpoints: the log and the position that earlier runs reached
   * in these partitions, by the store, or else by the sinks' marks. A partition of which neither
   * knows is left out, and the offset is -1 if only the log is known.
   */
  default Mono<Map<String, Checkpoint>> lastKnown(Set<String> partitions) {
    return Mono.just(Map.of());
  }

  /** Whether the pipeline keeps its checkpoints in a store, so that the source need not. */
  default boolean hasCheckpointStore() {
    return false;
  }
}
