package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.progress.Continuity;
import io.cdcsink.operations.Results.StandingValue;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Shows and moves a pipeline's checkpoints, wherever it keeps them. Immutable.
 *
 * <pre>{@code
 * Checkpoints.of(pipeline).resetToBeginning().run();
 * }</pre>
 */
public final class Checkpoints {

  private final Plan plan;

  /** Where one partition stands. */
  public interface Standing {
    /** Its name. */
    String partition();

    /** Its checkpoint; null if it has none. */
    @Nullable Checkpoint checkpoint();

    /** The oldest offset in the log; null, like {@link #end()}, if the source cannot say. */
    @Nullable Long first();

    /** The offset after the log's last record. */
    @Nullable Long end();

    /** Why a run would stop here, if it would. */
    @Nullable String problem();
  }

  /** What a reset does to one partition's offset. */
  public interface Move {
    /** The partition's name. */
    String partition();

    /** The offset before; null if it has no checkpoint. */
    @Nullable Long from();

    /** The offset after; null if it is left with none, and so starts from the top. */
    @Nullable Long to();

    /** Whether the source then sends its tables again, since its log cannot be read again. */
    default boolean takesSnapshot() {
      return false;
    }
  }

  private Checkpoints(Plan plan) {
    this.plan = plan;
  }

  /** For a pipeline that is not running in this process. */
  public static Checkpoints of(CdcPipeline pipeline) {
    return new Checkpoints(Plan.of(pipeline));
  }

  static @Nullable SourceCheckpoints open(Plan plan) {
    return plan.source().openCheckpoints(plan.name(), plan.checkpoints() != null);
  }

  static List<SourceLog.Extent> extents(@Nullable SourceCheckpoints source) {
    return source instanceof SourceLog log ? log.extents() : List.of();
  }

  /** Whether all that the checkpoints have passed can be read again. */
  static boolean isWhole(@Nullable SourceCheckpoints source, Map<String, Checkpoint> checkpoints) {
    Map<String, Checkpoint> cut = new HashMap<>(checkpoints);
    for (SourceLog.Extent extent : extents(source)) {
      Checkpoint checkpoint = cut.get(extent.partition());
      if (checkpoint != null
          && extent.whole()
          && !Continuity.isReplaced(checkpoint, extent.logId())) {
        cut.remove(extent.partition());
      }
    }
    return cut.isEmpty();
  }

  /** Each partition that the log has or that has a checkpoint. */
  public List<Standing> show() {
    try (SourceCheckpoints source = open(plan)) {
      List<SourceLog.Extent> extents = extents(source);
      Map<String, Checkpoint> rest = new TreeMap<>(Logs.requireCheckpoints(plan, source));
      List<Standing> standings = new ArrayList<>();
      for (SourceLog.Extent extent : extents) {
        Checkpoint checkpoint = rest.remove(extent.partition());
        standings.add(
            new StandingValue(
                extent.partition(),
                checkpoint,
                extent.first(),
                extent.end(),
                checkpoint == null ? null : problem(checkpoint, extent)));
      }
      rest.forEach(
          (name, checkpoint) ->
              standings.add(
                  new StandingValue(
                      name,
                      checkpoint,
                      null,
                      null,
                      extents.isEmpty() ? problem(checkpoint) : null)));
      return standings;
    }
  }

  private @Nullable String problem(Checkpoint checkpoint, SourceLog.Extent extent) {
    long offset = checkpoint.position().offset();
    if (Continuity.isReplaced(checkpoint, extent.logId())) {
      return "the log was re-created";
    } else if (offset < extent.first() || offset > extent.end()) {
      return "the checkpoint is outside the log";
    }
    return problem(checkpoint);
  }

  private @Nullable String problem(Checkpoint checkpoint) {
    List<String> added = Continuity.addedSinks(checkpoint, Routes.names(plan.routes()));
    if (!added.isEmpty()) {
      return "it was made without " + added;
    }
    return Revisions.of(plan).differences(checkpoint).stream()
        .findFirst()
        .map(first -> "in sink " + first.sink() + ", " + first.describe())
        .orElse(null);
  }

  /**
   * To the first record that the log still has. Embedded Debezium takes a new snapshot instead. If
   * the settings of a table with partial changes have changed, and the log is whole, this also
   * clears that table's guards, so that all its columns are written again.
   */
  public Reset resetToBeginning() {
    return new Reset(plan, null);
  }

  /** To just past the last record. No sink gets what is skipped. */
  public Reset resetToEnd() {
    return new Reset(plan, SourceCheckpoints::ends);
  }

  /** To each partition's first record from this time on. */
  public Reset resetTo(Instant time) {
    return new Reset(
        plan,
        (source, current) -> {
          Map<String, Long> offsets = source instanceof SourceLog log ? log.offsetsAt(time) : null;
          if (offsets == null) {
            return null;
          }
          Map<String, Position> positions = new LinkedHashMap<>(source.beginnings(current));
          offsets.forEach((name, offset) -> positions.put(name, Position.at(offset)));
          return positions;
        });
  }

  /**
   * Goes on from here: lifts the stops for an added sink, for settings that have changed, and for a
   * copy that has lost rows which the log no longer holds.
   */
  public Acceptance accept() {
    return new Acceptance(plan, Routes.names(plan.routes()));
  }

  /**
   * Like {@link #accept()}, for one sink.
   *
   * @throws IllegalArgumentException if the pipeline has none of this name
   */
  public Acceptance accept(String sink) {
    return new Acceptance(plan, List.of(Routes.named(plan, sink).sink().name()));
  }
}
