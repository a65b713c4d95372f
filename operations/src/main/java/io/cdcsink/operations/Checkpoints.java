package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.Plan;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.source.SourceLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows and moves a pipeline's checkpoints, wherever it keeps them. Immutable. */
public final class Checkpoints {
  /** For a reset to the first record that the log still has. */
  public static final Instant BEGINNING = Instant.MIN;

  /** For a reset past the last record. */
  public static final Instant END = Instant.MAX;

  private final Plan plan;

  /**
   * Where one partition stands.
   *
   * @param checkpoint null if it has none
   * @param first the oldest offset in the log; null, like {@code end}, if the source cannot say
   * @param problem why a run would stop here, if it would
   */
  public record Standing(
      String partition,
      @Nullable Checkpoint checkpoint,
      @Nullable Long first,
      @Nullable Long end,
      @Nullable String problem) {}

  /**
   * What a reset does to one partition's offset.
   *
   * @param from null if it has no checkpoint
   * @param to null if it is left with none, and so starts from the top
   */
  public record Move(String partition, @Nullable Long from, @Nullable Long to) {}

  private Checkpoints(Plan plan) {
    this.plan = plan;
  }

  public static Checkpoints of(CdcPipeline pipeline) {
    return new Checkpoints(Plan.of(pipeline));
  }

  public List<Standing> show() {
    try (SourceLog log = plan.source().openLog()) {
      List<SourceLog.Extent> extents = log == null ? List.of() : log.extents();
      Map<String, Checkpoint> rest = new TreeMap<>(stored(log));
      List<Standing> standings = new ArrayList<>();
      for (SourceLog.Extent extent : extents) {
        Checkpoint checkpoint = rest.remove(extent.partition());
        standings.add(
            new Standing(
                extent.partition(),
                checkpoint,
                extent.first(),
                extent.end(),
                checkpoint == null ? null : problem(checkpoint, extent)));
      }
      rest.forEach(
          (name, checkpoint) -> standings.add(new Standing(name, checkpoint, null, null, null)));
      return standings;
    }
  }

  private @Nullable String problem(Checkpoint checkpoint, SourceLog.Extent extent) {
    long offset = checkpoint.position().offset();
    List<String> added = new ArrayList<>(plan.routes().stream().map(r -> r.sink().name()).toList());
    added.removeAll(checkpoint.sinks());
    if (Logs.isReplaced(checkpoint, extent)) {
      return "the log was re-created";
    } else if (offset < extent.first() || offset > extent.end()) {
      return "the checkpoint is outside the log";
    }
    return checkpoint.sinks().isEmpty() || added.isEmpty() ? null : "it was made without " + added;
  }

  /** What {@link #reset} would do. It changes nothing. */
  public List<Move> preview(Instant to) {
    try (SourceLog log = plan.source().openLog()) {
      return moves(stored(log), targets(log, to));
    }
  }

  /**
   * Moves every partition to {@link #BEGINNING}, {@link #END} or its first record from a time on.
   *
   * @throws SetupException if the pipeline is running
   */
  public List<Move> reset(Instant to) {
    try (SourceLog log = plan.source().openLog()) {
      Map<String, Checkpoint> targets = targets(log, to);
      List<Move> moves = moves(stored(log), targets);
      CheckpointStore store = plan.checkpoints();
      Logs.whileStopped(
          plan,
          log,
          () -> {
            if (log != null) {
              log.reset(targets);
            }
            if (store != null) {
              store.reset(plan.name(), targets).block();
            }
          });
      return moves;
    }
  }

  private Map<String, Checkpoint> stored(@Nullable SourceLog log) {
    Map<String, Checkpoint> stored = Logs.checkpoints(plan, log);
    if (stored == null) {
      throw new SetupException(
          "Pipeline %s has no checkpoint store, and its source shows no checkpoints."
              .formatted(plan.name()));
    }
    return stored;
  }

  /** They name no sink, so any may join, and hold no format state, which was another position's. */
  private static Map<String, Checkpoint> targets(@Nullable SourceLog log, Instant to) {
    List<SourceLog.Extent> extents = log == null ? List.of() : log.extents();
    Map<String, Long> offsets =
        to.equals(BEGINNING)
            ? Logs.offsets(extents, SourceLog.Extent::first)
            : log == null
                ? null
                : to.equals(END) ? Logs.offsets(extents, SourceLog.Extent::end) : log.offsetsAt(to);
    if (offsets == null) {
      throw new SetupException(
          "This source can only be reset to the beginning" + (log == null ? "." : " or the end."));
    }
    Map<String, Checkpoint> targets = new LinkedHashMap<>();
    for (SourceLog.Extent extent : extents) {
      Position position = Position.at(offsets.getOrDefault(extent.partition(), extent.first()));
      targets.put(extent.partition(), new Checkpoint(position, extent.logId(), Map.of(), Set.of()));
    }
    return targets;
  }

  private static List<Move> moves(Map<String, Checkpoint> from, Map<String, Checkpoint> to) {
    return Stream.concat(to.keySet().stream(), from.keySet().stream().sorted())
        .distinct()
        .map(name -> new Move(name, offset(from.get(name)), offset(to.get(name))))
        .toList();
  }

  private static @Nullable Long offset(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.position().offset();
  }
}
