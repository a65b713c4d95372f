package io.cdcsink.internal.engine.progress;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.marks.Mark;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.source.Partition;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a run goes on in a partition that it takes on.
 *
 * @param marks by the index of each sink that has marks
 * @param delivered the offset up to which this run has served the other sinks already, or -1
 */
public record Start(
    Partition partition,
    @Nullable Checkpoint checkpoint,
    Map<Integer, PartitionMark> marks,
    long delivered) {

  /** The checkpoint's, unless a sink has lost changes from before it. */
  public @Nullable Position position() {
    return lowestMarkBehind()
        .map(mark -> mark.position() == null ? Position.at(0) : mark.position())
        .orElse(checkpoint == null ? null : checkpoint.position());
  }

  /** As of {@link #position()}. */
  public Map<String, String> formatState() {
    return lowestMarkBehind()
        .map(Mark::formatState)
        .orElse(checkpoint == null ? Map.of() : checkpoint.formatState());
  }

  /** This start from an earlier checkpoint, if there is one and the log reaches back to it. */
  Start backTo(@Nullable Checkpoint earlier) {
    return earlier != null
            && earlier.position().offset() <= checkpointOffset()
            && partition.earliest() <= earlier.position().offset()
        ? new Start(partition, earlier, marks, -1)
        : this;
  }

  /** -1 if there is no checkpoint. */
  long checkpointOffset() {
    return checkpoint == null ? -1 : checkpoint.position().offset();
  }

  public boolean isBehind(int sink) {
    PartitionMark own = marks.get(sink);
    return own != null && own.mark().offset() < checkpointOffset();
  }

  /** The offset of the first record that the sink is to get. */
  long firstOffsetOf(int sink) {
    if (!partition.isReplayable()) {
      return -1; // its records' offsets need not be those of its positions
    }
    PartitionMark own = marks.get(sink);
    return own != null ? own.mark().offset() : Math.max(checkpointOffset(), delivered);
  }

  private Optional<Mark> lowestMarkBehind() {
    return marks.values().stream()
        .map(PartitionMark::mark)
        .filter(mark -> checkpoint != null && mark.precedes(checkpoint))
        .min(Comparator.comparingLong(Mark::offset));
  }
}
