package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.engine.Continuity;
import io.cdcsink.internal.engine.Plan;
import io.cdcsink.operations.Results.StandingValue;
import io.cdcsink.operations.internal.Logs;
import io.cdcsink.source.SourceLog;
import java.time.Instant;
import java.util.ArrayList;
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
  }

  private Checkpoints(Plan plan) {
    this.plan = plan;
  }

  /** For a pipeline that is not running in this process. */
  public static Checkpoints of(CdcPipeline pipeline) {
    return new Checkpoints(Plan.of(pipeline));
  }

  /** Each partition that the log has or that has a checkpoint. */
  public List<Standing> show() {
    try (SourceLog log = plan.source().openLog()) {
      List<SourceLog.Extent> extents = log == null ? List.of() : log.extents();
      Map<String, Checkpoint> rest = new TreeMap<>(Logs.requireCheckpoints(plan, log));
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
              standings.add(new StandingValue(name, checkpoint, null, null, null)));
      return standings;
    }
  }

  private @Nullable String problem(Checkpoint checkpoint, SourceLog.Extent extent) {
    long offset = checkpoint.position().offset();
    List<String> added = Continuity.addedSinks(checkpoint, Routes.names(plan.routes()));
    if (Continuity.isReplaced(checkpoint, extent.logId())) {
      return "the log was re-created";
    } else if (offset < extent.first() || offset > extent.end()) {
      return "the checkpoint is outside the log";
    }
    return added.isEmpty() ? null : "it was made without " + added;
  }

  /** To the first record that the log still has. */
  public Reset resetToBeginning() {
    return new Reset(plan, (log, extents) -> Logs.offsets(extents, SourceLog.Extent::first));
  }

  /** To just past the last record. No sink gets what is skipped. */
  public Reset resetToEnd() {
    return new Reset(
        plan, (log, extents) -> log == null ? null : Logs.offsets(extents, SourceLog.Extent::end));
  }

  /** To each partition's first record from this time on. */
  public Reset resetTo(Instant time) {
    return new Reset(plan, (log, extents) -> log == null ? null : log.offsetsAt(time));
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
