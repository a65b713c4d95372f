package io.cdcsink.internal.engine.progress;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Has the log read again for the documents' state alone, when the documents need a table whose
 * changes the state has passed over. Any other sink would stop the pipeline for a reset.
 */
final class StateRefill {
  private StateRefill() {}

  /** The checkpoint to start from. Only a whole log can refill the state. */
  static @Nullable Checkpoint at(
      Plan plan,
      Partition partition,
      @Nullable Checkpoint checkpoint,
      Revision revision,
      Supplier<String> newId) {
    return checkpoint != null && plan.documents() != null && partition.earliest() == 0
        ? ifNeeded(checkpoint, revision, newId)
        : checkpoint;
  }

  /** The checkpoint as if the state had been filled up to it, and had then lost its mark. */
  private static Checkpoint ifNeeded(
      Checkpoint checkpoint, Revision revision, Supplier<String> newId) {
    String state = SecondStage.STATE;
    List<Difference> differences =
        revision.differences(checkpoint).stream().filter(d -> d.sink().equals(state)).toList();
    boolean gainedTables =
        !differences.isEmpty() && differences.stream().allMatch(d -> d.settings().isEmpty());
    if (!gainedTables && Continuity.addedSinks(checkpoint, List.of(state)).isEmpty()) {
      return checkpoint;
    }
    Set<String> sinks = new HashSet<>(checkpoint.sinks());
    sinks.add(state);
    Map<String, String> marks = new HashMap<>(checkpoint.marks());
    marks.put(state, newId.get());
    return new Checkpoint(
            checkpoint.position(), checkpoint.logId(), checkpoint.formatState(), sinks)
        .withMarks(marks)
        .withDigests(revision.adopt(checkpoint, List.of(state)).toJson());
  }
}
