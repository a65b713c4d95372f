package io.cdcsink.internal.tools;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.Continuity;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.internal.revision.Difference;
import io.cdcsink.internal.revision.Digests;
import io.cdcsink.internal.revision.Revision;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reasons for which a run refuses to go on from a checkpoint, and how each is lifted. */
public final class Stops {
  private final Plan plan;
  private final Revision revision;

  Stops(Plan plan, Revision revision) {
    this.plan = plan;
    this.revision = revision;
  }

  /** In a few words, how the pipeline has changed since the checkpoint; null if it has not. */
  public @Nullable String describe(Checkpoint checkpoint) {
    List<String> added = Continuity.addedSinks(checkpoint, plan.sinkNames());
    if (!added.isEmpty()) {
      return "it was made without " + added;
    }
    return revision.differences(checkpoint).stream()
        .findFirst()
        .map(first -> "in sink " + first.sink() + ", " + first.describe())
        .orElse(null);
  }

  /** Whether the sink would miss the changes before some checkpoint. */
  public boolean isAdded(Collection<Checkpoint> checkpoints, SinkView sink) {
    return checkpoints.stream()
        .anyMatch(each -> !Continuity.addedSinks(each, List.of(sink.name())).isEmpty());
  }

  /** The tables whose changes have come before these checkpoints. */
  public Set<Table> carriedTables(Collection<Checkpoint> checkpoints) {
    return checkpoints.stream()
        .flatMap(each -> Digests.of(each).tables().keySet().stream())
        .collect(toSet());
  }

  /** The tables that the sink has gained, or would write otherwise than before the checkpoints. */
  public Set<Table> changedTables(Collection<Checkpoint> checkpoints, SinkView sink) {
    return differences(checkpoints, sink).map(Difference::table).collect(toSet());
  }

  /** Whether a run with the checkpoints' settings would write other rows where the sink's are. */
  public boolean isRewrittenInPlace(Collection<Checkpoint> checkpoints, SinkView sink) {
    return differences(checkpoints, sink).anyMatch(Difference::rewritesRowsInPlace);
  }

  private Stream<Difference> differences(Collection<Checkpoint> checkpoints, SinkView sink) {
    return checkpoints.stream()
        .flatMap(each -> revision.differences(each).stream())
        .filter(each -> each.sink().equals(sink.name()));
  }

  /**
   * The checkpoint from which these sinks go on with their copies as they are.
   *
   * @param canRefill whether the log can still mend a copy that has lost rows
   * @param accepted is told each sink, with what would have stopped it
   */
  public Checkpoint accept(
      Checkpoint checkpoint,
      List<SinkView> sinks,
      boolean canRefill,
      BiConsumer<String, String> accepted) {
    List<String> names = SinkView.names(sinks);
    Set<String> known = new HashSet<>(checkpoint.sinks());
    for (String sink : Continuity.addedSinks(checkpoint, names)) {
      known.add(sink);
      accepted.accept(sink, "it was added");
    }
    // With no mark, the next run takes the destination as it is. A once-only sink is never
    // refilled, since that could repeat its effects.
    Map<String, String> marks = new HashMap<>(checkpoint.marks());
    for (SinkView sink : sinks) {
      if ((!canRefill || sink.isOnceOnly()) && marks.remove(sink.name()) != null) {
        accepted.accept(sink.name(), "any rows that it has lost");
      }
    }
    Map<String, String> formatState = new HashMap<>(checkpoint.formatState());
    for (Difference difference : revision.differences(checkpoint)) {
      if (names.contains(difference.sink())) {
        // The rows that the sink's mark looks for may belong elsewhere now.
        marks.remove(difference.sink());
        CheckedFormat.checkAnew(difference.settings().keySet(), formatState);
        accepted.accept(difference.sink(), difference.describe());
      }
    }
    return new Checkpoint(checkpoint.position(), checkpoint.logId(), formatState, known)
        .withMarks(marks)
        .withDigests(revision.adopt(checkpoint, names).toJson());
  }

  /**
   * The tables whose guards would keep the whole log from rewriting a sink's rows under today's
   * settings. A guard lets only a key's newest change through again, and a partial change would
   * leave the other columns as the old settings wrote them. A row from the source database outranks
   * the whole log.
   */
  public Set<Table> guardedAgainstRefill(
      Collection<Checkpoint> checkpoints, SinkView sink, Supplier<Set<Table>> fromSource) {
    Set<Table> changed = new HashSet<>();
    Set<Table> partial = new HashSet<>();
    for (Checkpoint checkpoint : checkpoints) {
      try {
        differences(List.of(checkpoint), sink)
            .filter(Difference::rewritesRowsInPlace)
            .forEach(each -> changed.add(each.table()));
        partial.addAll(Digests.of(checkpoint).tablesWithPartialChanges());
      } catch (SetupException damaged) {
        // A reset is the cure for a damaged checkpoint, so the reset must not fail on one.
      }
    }
    if (!changed.isEmpty()) {
      partial.addAll(fromSource.get());
    }
    changed.retainAll(partial);
    return changed;
  }
}
