package io.cdcsink.operations.internal.stages;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceCheckpoints;
import java.time.Duration;
import java.util.Map;

/** Keeps a tool from taking documents back with rows from a state that is behind the copies. */
public record StateCheck(PipelineView pipeline, DocumentsView documents) {
  public static final String BEHIND =
      "The documents' state is new, lost or restored, or has not caught up with the log. Start the pipeline, or stop it and run: cdcsink backfill PIPELINE.yaml";
  private static final Duration CATCH_UP = Duration.ofSeconds(60);

  /** Changes nothing. */
  public boolean allowsReading() {
    return documents.awaitCaughtUp(
        Logs.isRunning(documents.stage(), null) ? CATCH_UP : Duration.ZERO);
  }

  /** A run notices a restored state by itself. Here only the state's marks show one. */
  public boolean allowsWriting() {
    if (!allowsReading()) {
      return false;
    }
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      if (Logs.isRunning(pipeline, source)) {
        return true;
      }
      Map<String, Checkpoint> checkpoints = Logs.checkpointsOrNone(pipeline, source);
      SinkView state = pipeline.sinks().stream().filter(documents::isState).findAny().orElseThrow();
      try (var copy = new OpenCopy(state)) {
        return !copy.withMarks(marks -> marks.findLoss(checkpoints)).orElse(false);
      }
    }
  }
}
