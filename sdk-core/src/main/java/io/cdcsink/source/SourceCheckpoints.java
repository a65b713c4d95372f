package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import java.util.Map;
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

  @Override
  default void close() {}
}
