package io.cdcsink.operations;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Checkpoints.Move;
import io.cdcsink.operations.Results.MoveValue;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A move of all of a pipeline's checkpoints, from {@link Checkpoints}. Immutable. */
public final class Reset {
  private final Plan plan;
  private final @Nullable Positions positions;

  /** Where each partition goes; null if the source cannot say. */
  interface Positions {
    @Nullable Map<String, Position> in(SourceCheckpoints source, Map<String, Checkpoint> current);
  }

  @SuppressWarnings("MissingOverride") // every component is an accessor of its interface
  record SnapshotMove(
      String partition, @Nullable Long from, @Nullable Long to, boolean takesSnapshot)
      implements Move {}

  /** With no positions, it goes to the beginning. */
  Reset(Plan plan, @Nullable Positions positions) {
    this.plan = plan;
    this.positions = positions;
  }

  /** What {@link #run} would do. It changes nothing. */
  public List<Move> preview() {
    try (SourceCheckpoints source = Checkpoints.open(plan)) {
      Map<String, Checkpoint> current = Logs.requireCheckpoints(plan, source);
      return moves(source, current, targets(source, current));
    }
  }

  /**
   * Moves the checkpoints.
   *
   * @throws SetupException if the pipeline is running
   */
  public List<Move> run() {
    try (SourceCheckpoints source = Checkpoints.open(plan)) {
      Map<String, Checkpoint> current = Logs.requireCheckpoints(plan, source);
      Map<String, Checkpoint> targets = targets(source, current);
      CheckpointStore store = plan.checkpoints();
      Logs.whileStopped(
          plan,
          source,
          () -> {
            if (positions == null && Checkpoints.isWhole(source, current)) {
              Refill.prepare(plan, current.values());
            }
            if (source != null) {
              source.reset(targets);
            }
            if (store != null) {
              store.reset(plan.name(), targets).block();
            }
          });
      return moves(source, current, targets);
    }
  }

  /** They name no sink, so any may join, and hold no format state, which was another position's. */
  private Map<String, Checkpoint> targets(
      @Nullable SourceCheckpoints source, Map<String, Checkpoint> current) {
    Map<String, String> logIds =
        Checkpoints.extents(source).stream()
            .collect(toMap(SourceLog.Extent::partition, SourceLog.Extent::logId));
    Map<String, Checkpoint> targets = new LinkedHashMap<>();
    positions(source, current)
        .forEach(
            (name, position) -> {
              var target =
                  new Checkpoint(position, logIds.getOrDefault(name, ""), Map.of(), Set.of());
              Checkpoint old = current.get(name);
              // The copies keep their tables, so the next run's settings are noted for those.
              targets.put(
                  name,
                  old == null || positions == null ? target : target.withDigests(old.digests()));
            });
    return targets;
  }

  private Map<String, Position> positions(
      @Nullable SourceCheckpoints source, Map<String, Checkpoint> current) {
    if (positions == null) {
      return source == null ? Map.of() : source.beginnings(current);
    }
    Map<String, Position> found = source == null ? null : positions.in(source, current);
    if (found == null) {
      throw new SetupException(
          "This source can only be reset to the beginning"
              + (source == null ? "." : " or the end."));
    }
    return found;
  }

  private List<Move> moves(
      @Nullable SourceCheckpoints source,
      Map<String, Checkpoint> from,
      Map<String, Checkpoint> to) {
    // A source with no log to read again begins anew by sending its tables.
    boolean bySnapshot = positions == null && source != null && !(source instanceof SourceLog);
    return Stream.concat(to.keySet().stream(), from.keySet().stream().sorted())
        .distinct()
        .<Move>map(
            name ->
                bySnapshot
                    ? new SnapshotMove(name, offset(from.get(name)), offset(to.get(name)), true)
                    : new MoveValue(name, offset(from.get(name)), offset(to.get(name))))
        .toList();
  }

  private static @Nullable Long offset(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.position().offset();
  }
}
