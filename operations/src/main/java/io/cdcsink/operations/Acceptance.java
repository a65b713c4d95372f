package io.cdcsink.operations;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.progress.Continuity;
import io.cdcsink.internal.migration.ColumnWatch;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.source.SourceCheckpoints;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets sinks go on from the checkpoints with their copies as they are, from {@link Checkpoints}. No
 * position moves. Immutable.
 */
public final class Acceptance {
  private final Plan plan;
  private final List<String> sinks;

  /** Something that a run would stop for, and afterwards does not. */
  public interface Accepted {
    /** The partition's name. */
    String partition();

    /** The sink's name. */
    String sink();

    /** In a few words, such as "it was added". */
    String what();
  }

  @SuppressWarnings("MissingOverride") // every component is an accessor of its interface
  record AcceptedValue(String partition, String sink, String what) implements Accepted {}

  Acceptance(Plan plan, List<String> sinks) {
    this.plan = plan;
    this.sinks = sinks;
  }

  /** What {@link #run} would accept. It changes nothing. */
  public List<Accepted> preview() {
    List<Accepted> accepted = new ArrayList<>();
    try (SourceCheckpoints source = Checkpoints.open(plan)) {
      accept(source, accepted);
    }
    return accepted;
  }

  /**
   * Rewrites the checkpoints.
   *
   * @throws SetupException if the pipeline is running
   */
  public List<Accepted> run() {
    List<Accepted> accepted = new ArrayList<>();
    CheckpointStore store = plan.checkpoints();
    try (SourceCheckpoints source = Checkpoints.open(plan)) {
      Map<String, Checkpoint> checkpoints = accept(source, accepted);
      Logs.whileStopped(
          plan,
          source,
          () -> {
            if (accepted.isEmpty()) {
              return;
            }
            if (store != null) {
              store.reset(plan.name(), checkpoints).block();
            } else {
              requireNonNull(source).reset(checkpoints);
            }
          });
    }
    return accepted;
  }

  private Map<String, Checkpoint> accept(
      @Nullable SourceCheckpoints source, List<Accepted> accepted) {
    Map<String, Checkpoint> checkpoints = new TreeMap<>(Logs.requireCheckpoints(plan, source));
    boolean canRefill = Checkpoints.isWhole(source, checkpoints);
    checkpoints.replaceAll((name, checkpoint) -> accept(name, checkpoint, canRefill, accepted));
    return checkpoints;
  }

  /** Such a sink stops when its marks are gone, since a refill could repeat its effects. */
  private boolean isOnceOnly(String sink) {
    return Routes.named(plan, sink).sink().wantsEveryChange();
  }

  private Checkpoint accept(
      String partition, Checkpoint checkpoint, boolean canRefill, List<Accepted> accepted) {
    Set<String> known = new HashSet<>(checkpoint.sinks());
    for (String sink : Continuity.addedSinks(checkpoint, sinks)) {
      known.add(sink);
      accepted.add(new AcceptedValue(partition, sink, "it was added"));
    }
    // With no mark, the next run takes the destination as it is. A loss that can be mended stays.
    Map<String, String> marks = new HashMap<>(checkpoint.marks());
    for (String sink : sinks) {
      if ((!canRefill || isOnceOnly(sink)) && marks.remove(sink) != null) {
        accepted.add(new AcceptedValue(partition, sink, "any rows that it has lost"));
      }
    }
    Revision revision = Revisions.of(plan);
    Map<String, String> formatState = new HashMap<>(checkpoint.formatState());
    for (Difference difference : revision.differences(checkpoint)) {
      if (sinks.contains(difference.sink())) {
        // The rows that its mark looks for may belong elsewhere now.
        marks.remove(difference.sink());
        if (difference.settings().containsKey("drop")) {
          // Or a misspelled name would pass for a column that the source has dropped.
          formatState.remove(ColumnWatch.STATE_KEY);
        }
        accepted.add(new AcceptedValue(partition, difference.sink(), difference.describe()));
      }
    }
    return new Checkpoint(checkpoint.position(), checkpoint.logId(), formatState, known)
        .withMarks(marks)
        .withDigests(revision.adopt(checkpoint, sinks).toJson());
  }
}
