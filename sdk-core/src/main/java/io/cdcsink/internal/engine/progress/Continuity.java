package io.cdcsink.internal.engine.progress;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.source.Partition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Whether a run can go on from a checkpoint and miss nothing. What is unknown counts as fine. */
public final class Continuity {
  private Continuity() {}

  /** The sinks that would miss the changes before the checkpoint. */
  public static List<String> addedSinks(Checkpoint checkpoint, Collection<String> sinks) {
    return checkpoint.sinks().isEmpty()
        ? List.of()
        : sinks.stream().filter(sink -> !checkpoint.sinks().contains(sink)).sorted().toList();
  }

  /**
   * Throws as a run's start would, at the partitions' checkpoints or those that a backfill has
   * left.
   */
  public static void preview(
      Plan plan, Revision revision, List<Partition> partitions, Map<String, Checkpoint> left) {
    List<Start> starts = new ArrayList<>();
    for (Partition partition : partitions) {
      Checkpoint checkpoint =
          StateRefill.at(plan, partition, partition.checkpoint(), revision, () -> "preview");
      starts.add(new Start(partition, checkpoint, Map.of(), -1).backTo(left.get(partition.name())));
    }
    check(starts, plan.sinkNames(), revision);
  }

  /** Throws a {@link SetupException} unless the run can go on from all these starts. */
  static void check(List<Start> starts, Set<String> sinks, Revision revision) {
    Set<Difference> differences = new LinkedHashSet<>();
    for (Start start : starts) {
      Checkpoint checkpoint = start.checkpoint();
      if (checkpoint != null) {
        check(start.partition(), checkpoint, sinks);
        differences.addAll(revision.differences(checkpoint));
      }
    }
    if (!differences.isEmpty()) {
      throw Difference.stop(
          List.copyOf(differences),
          starts.stream()
              .map(Start::partition)
              .anyMatch(p -> p.isReplayable() && p.earliest() > 0));
    }
  }

  private static void check(Partition partition, Checkpoint checkpoint, Set<String> sinks) {
    if (checkpoint.isOfAnotherLogThan(partition.logId())) {
      throw new SetupException(
          "%s was re-created or replaced since its checkpoint, whose position means nothing in it."
                  .formatted(partition.name())
              + RefillAdvice.AFTER_GAP);
    }
    List<String> added = addedSinks(checkpoint, sinks);
    if (!added.isEmpty()) {
      throw new SetupException(
          "The checkpoint of %s was made for sinks %s, so %s would miss the changes before it."
                  .formatted(partition.name(), checkpoint.sinks(), added)
              + RefillAdvice.of("Or fill it from the start of the log", added));
    }
  }
}
