package io.cdcsink.operations;

import static java.util.stream.Collectors.toMap;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Checkpoints.Move;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A move of all of a pipeline's checkpoints, from {@link Checkpoints}. Immutable. */
public final class Reset {
  private final PipelineView pipeline;
  private final @Nullable Positions positions;

  /** Where each partition goes; null if the source cannot say. */
  interface Positions {
    @Nullable Map<String, Position> in(SourceCheckpoints source, Map<String, Checkpoint> current);
  }

  /** With no positions, it goes to the beginning. */
  Reset(PipelineView pipeline, @Nullable Positions positions) {
    this.pipeline = pipeline;
    this.positions = positions;
  }

  /** What {@link #run} would do. It changes nothing. */
  public List<Move> preview() {
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      Map<String, Checkpoint> current = Logs.requireCheckpoints(pipeline, source);
      return moves(source, current, targets(source, current));
    }
  }

  /**
   * Moves the checkpoints.
   *
   * @throws SetupException if the pipeline is running
   */
  public List<Move> run() {
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      Map<String, Checkpoint> current = Logs.requireCheckpoints(pipeline, source);
      Map<String, Checkpoint> targets = targets(source, current);
      CheckpointStore store = pipeline.checkpointStore();
      Logs.whileStopped(
          pipeline,
          source,
          () -> {
            DocumentsView documents = pipeline.documents();
            if (positions == null && Logs.isWhole(source, current)) {
              pipeline.readableSinks().stream()
                  .filter(sink -> documents == null || !documents.isState(sink))
                  .forEach(sink -> prepareRefill(sink, current.values()));
            }
            if (positions == null && documents != null) {
              documents.prepareRefill(Logs.isWhole(source, current) ? current.values() : List.of());
            }
            if (source != null) {
              source.reset(targets);
            }
            if (store != null) {
              store.reset(pipeline.name(), targets).block();
            }
          });
      return moves(source, current, targets);
    }
  }

  private void prepareRefill(SinkView sink, Collection<Checkpoint> checkpoints) {
    Set<Table> tables =
        pipeline
            .stops()
            .guardedAgainstRefill(
                checkpoints,
                sink,
                () -> {
                  try (var copy = new OpenCopy(sink)) {
                    return copy.tablesFromSource();
                  }
                });
    if (!tables.isEmpty()) {
      try (var copy = new OpenCopy(sink)) {
        tables.forEach(copy::clearGuards);
      }
    }
  }

  /**
   * The new checkpoints name no sink, so any may join, and hold no format state, which was another
   * position's.
   */
  private Map<String, Checkpoint> targets(
      @Nullable SourceCheckpoints source, Map<String, Checkpoint> current) {
    Map<String, String> logIds =
        Logs.extents(source).stream()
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
        .map(name -> new Move(name, offset(from.get(name)), offset(to.get(name)), bySnapshot))
        .toList();
  }

  private static @Nullable Long offset(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.position().offset();
  }
}
