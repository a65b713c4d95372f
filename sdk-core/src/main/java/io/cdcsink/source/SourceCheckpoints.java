package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets operators' tools show and move a pipeline's checkpoints in a source. Every method may block,
 * and fails with a {@link CdcException}. For one thread.
 */
public interface SourceCheckpoints extends AutoCloseable {

  /** The checkpoints that the source itself keeps, by partition; null if it keeps none. */
  default @Nullable Map<String, Checkpoint> checkpoints() {
    return null;
  }

  /** Replaces the checkpoints that the source itself keeps, if it does. */
  default void reset(Map<String, Checkpoint> checkpoints) {}

  /** Whether the source knows of a pipeline that is reading it now. */
  default boolean isBeingRead() {
    return false;
  }

  /**
   * The positions from which the source sends all of its records again. A partition that is left
   * out loses its checkpoint.
   */
  Map<String, Position> beginnings(Map<String, Checkpoint> current);

  /** The positions from which the source sends only future changes. */
  Map<String, Position> ends(Map<String, Checkpoint> current);

  /** The partitions whose changes after these checkpoints it can no longer send. Default: none. */
  default Set<String> gaps(Map<String, Checkpoint> current) {
    return Set.of();
  }

  /**
   * Like {@link #ends}, after a gap. It creates whatever the source needs to keep later changes.
   */
  default Map<String, Position> endsAfterGap(Map<String, Checkpoint> current) {
    return ends(current);
  }

  @Override
  default void close() {}
}
