package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.SourceLog;
import java.time.Instant;
import java.util.ArrayList;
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

  private final PipelineView pipeline;

  /**
   * Where one partition stands.
   *
   * @param partition its name
   * @param checkpoint its checkpoint; null if it has none
   * @param first the oldest offset in the log; null, like {@link #end()}, if the source cannot say
   * @param end the offset after the log's last record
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
   * @param partition the partition's name
   * @param from the offset before; null if it has no checkpoint
   * @param to the offset after; null if it is left with none, and so starts from the top
   * @param takesSnapshot whether the source then sends its tables again, since its log cannot be
   *     read again
   */
  public record Move(
      String partition, @Nullable Long from, @Nullable Long to, boolean takesSnapshot) {}

  private Checkpoints(PipelineView pipeline) {
    this.pipeline = pipeline;
  }

  /** For a pipeline that is not running in this process. */
  public static Checkpoints of(CdcPipeline pipeline) {
    return new Checkpoints(PipelineView.of(pipeline));
  }

  /** Each partition that the log has or that has a checkpoint. */
  public List<Standing> show() {
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      List<SourceLog.Extent> extents = Logs.extents(source);
      Map<String, Checkpoint> rest = new TreeMap<>(Logs.requireCheckpoints(pipeline, source));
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
          (name, checkpoint) ->
              standings.add(
                  new Standing(
                      name,
                      checkpoint,
                      null,
                      null,
                      extents.isEmpty() ? pipeline.stops().describe(checkpoint) : null)));
      return standings;
    }
  }

  private @Nullable String problem(Checkpoint checkpoint, SourceLog.Extent extent) {
    long offset = checkpoint.position().offset();
    if (checkpoint.isOfAnotherLogThan(extent.logId())) {
      return "the log was re-created";
    } else if (offset < extent.first() || offset > extent.end()) {
      return "the checkpoint is outside the log";
    }
    return pipeline.stops().describe(checkpoint);
  }

  /**
   * To the first record that the log still has. Embedded Debezium takes a new snapshot instead. If
   * the settings of a table with partial changes have changed, and the log is whole, this also
   * clears that table's guards, so that all its columns are written again.
   */
  public Reset resetToBeginning() {
    return new Reset(pipeline, null);
  }

  /** To just past the last record. No sink gets what is skipped. */
  public Reset resetToEnd() {
    return new Reset(pipeline, SourceCheckpoints::ends);
  }

  /** To each partition's first record from this time on. */
  public Reset resetTo(Instant time) {
    return new Reset(
        pipeline,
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
    return new Acceptance(pipeline, sink -> true);
  }

  /**
   * Like {@link #accept()}, for one sink.
   *
   * @throws IllegalArgumentException if the pipeline has none of this name
   */
  public Acceptance accept(String sink) {
    DocumentsView documents = pipeline.documents();
    boolean getsDocuments =
        documents != null && SinkView.names(documents.stage().sinks()).contains(sink);
    String name = getsDocuments ? sink : pipeline.sink(sink).name();
    return new Acceptance(pipeline, name::equals);
  }
}
