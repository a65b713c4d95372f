package io.cdcsink.operations;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.Stops;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceCheckpoints;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets sinks go on from the checkpoints with their copies as they are, from {@link Checkpoints}. No
 * position moves. Immutable.
 */
public final class Acceptance {
  private final PipelineView pipeline;
  private final List<SinkView> sinks;
  private final @Nullable Acceptance ofDocuments;

  /**
   * Something that a run would stop for, and afterwards does not.
   *
   * @param partition the partition's name
   * @param sink the sink's name
   * @param what in a few words, such as "it was added"
   */
  public record Accepted(String partition, String sink, String what) {}

  Acceptance(PipelineView pipeline, Predicate<String> isChosen) {
    this.pipeline = pipeline;
    sinks = pipeline.sinks().stream().filter(sink -> isChosen.test(sink.name())).toList();
    DocumentsView documents = pipeline.documents();
    ofDocuments = documents == null ? null : new Acceptance(documents.stage(), isChosen);
  }

  /** What {@link #run} would accept. It changes nothing. */
  public List<Accepted> preview() {
    List<Accepted> accepted = new ArrayList<>();
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      accept(source, accepted);
    }
    accepted.addAll(ofDocuments == null ? List.of() : ofDocuments.preview());
    return accepted;
  }

  /**
   * Rewrites the checkpoints.
   *
   * @throws SetupException if the pipeline is running
   */
  public List<Accepted> run() {
    List<Accepted> accepted = new ArrayList<>();

    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      Map<String, Checkpoint> checkpoints = accept(source, accepted);
      Logs.whileStopped(
          pipeline,
          source,
          () -> {
            if (!accepted.isEmpty()) {
              Logs.replaceCheckpoints(pipeline, source, checkpoints);
            }
          });
    }
    accepted.addAll(ofDocuments == null ? List.of() : ofDocuments.run());
    return accepted;
  }

  private Map<String, Checkpoint> accept(
      @Nullable SourceCheckpoints source, List<Accepted> accepted) {
    Map<String, Checkpoint> checkpoints = new TreeMap<>(Logs.requireCheckpoints(pipeline, source));
    boolean canRefill = pipeline.isSecondStage() || Logs.isWhole(source, checkpoints);
    Stops stops = pipeline.stops();
    checkpoints.replaceAll(
        (name, checkpoint) ->
            stops.accept(
                checkpoint,
                sinks,
                canRefill,
                (sink, what) -> accepted.add(new Accepted(name, sink, what))));
    return checkpoints;
  }
}
