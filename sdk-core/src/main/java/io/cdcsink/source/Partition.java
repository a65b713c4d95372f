package io.cdcsink.source;

import io.cdcsink.checkpoint.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * An ordered part of a source, with a checkpoint of its own.
 *
 * @param logId tells this log from another of the same name; empty if the source cannot
 * @param checkpoint the one that the source itself keeps, if any; unused when the pipeline has a
 *     checkpoint store
 * @param earliest the lowest offset from which the same records can be read again, for a sink that
 *     has lost them: 0 if the log is whole
 */
public record Partition(String name, String logId, @Nullable Checkpoint checkpoint, long earliest) {

  /** A partition that cannot be read from before its checkpoint. */
  public Partition(String name, String logId, @Nullable Checkpoint checkpoint) {
    this(name, logId, checkpoint, Long.MAX_VALUE);
  }

  /** Whether the partition can be read from before its checkpoint. */
  public boolean isReplayable() {
    return earliest != Long.MAX_VALUE;
  }
}
