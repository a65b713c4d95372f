package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What operators' tools need of a source to show and move a pipeline's checkpoints. Every method
 * may block, and fails with a {@link CdcException}. For one thread.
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
   * The positions from which it sends all that it has again. A partition that is left out loses its
   * checkpoint.
   */
  Map<String, Position> beginnings(Map<String, Checkpoint> current);

  /** The positions from which it sends only what is yet to happen. */
  Map<String, Position> ends(Map<String, Checkpoint> current);

  @Override
  default void close() {}
}
