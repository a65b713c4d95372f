package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.verify.LogVerification;
import io.cdcsink.operations.internal.verify.Repairs;
import io.cdcsink.operations.internal.verify.SourceVerification;
import java.util.ArrayList;
import java.util.List;

/**
 * Works out what each copy should hold, from the log up to the checkpoints or from the source
 * database, through the pipeline's own filters and mappings, and compares the real rows with that.
 * The pipeline may be running elsewhere meanwhile. Memory does not grow with the rows. Not
 * thread-safe.
 *
 * <pre>{@code
 * Verification result = Verify.of(pipeline).repair().run();
 * }</pre>
 */
public final class Verify {
  private final PipelineView pipeline;
  private final List<SinkView> chosen = new ArrayList<>();
  private boolean againstSource;
  private long rowsPerSecond = Pace.UNLIMITED;
  private boolean repair;
  private boolean removeExtra;
  private Progress progress = (step, done) -> {};

  private Verify(PipelineView pipeline) {
    this.pipeline = pipeline;
  }

  /** For a pipeline that is not running in this process. By default it changes nothing. */
  public static Verify of(CdcPipeline pipeline) {
    return new Verify(PipelineView.of(pipeline));
  }

  /** Adds a sink to check. Default: all that can be read back. */
  public Verify sink(String name) {
    SinkView sink = pipeline.sink(name);
    if (!chosen.contains(sink)) {
      chosen.add(sink);
    }
    return this;
  }

  /**
   * Compares with the source database's rows, and goes on where it was after a kill. Default: with
   * the log, unless the source has none to read again, as with embedded Debezium.
   */
  public Verify againstSource() {
    againstSource = true;
    return this;
  }

  /** Compares at most so many rows a second. Default: no limit. */
  public Verify rowsPerSecond(long limit) {
    Arguments.positive("The rows a second", limit);
    rowsPerSecond = limit;
    return this;
  }

  /** Writes missing and different rows again, through their guards. Default: off. */
  public Verify repair() {
    repair = true;
    return this;
  }

  /**
   * Removes extra rows, those that other programs wrote too. Ours leave tombstones. Default: off.
   */
  public Verify removeExtra() {
    removeExtra = true;
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Verify progress(Progress listener) {
    progress = listener;
    return this;
  }

  /** Blocks until the copies are compared. */
  public Verification run() {
    List<String> caveats = new ArrayList<>();
    DocumentsView documents = pipeline.documents();
    if (documents != null) {
      caveats.add("The joined documents " + documents.names() + " were not compared.");
    }
    List<SinkView> sinks = chosen.isEmpty() ? readable(caveats) : chosen;
    var repairs = new Repairs(repair, removeExtra);
    var pace = new Pace(progress, rowsPerSecond);
    if (!againstSource && !Logs.hasOnlyDatabase(pipeline)) {
      return new LogVerification(pipeline, sinks, repairs, pace).run(caveats);
    }
    try (var session = new SourceSession(pipeline, sinks, List.of(), pace)) {
      return new SourceVerification(session, repairs).run(caveats);
    }
  }

  private List<SinkView> readable(List<String> caveats) {
    List<SinkView> readable = pipeline.readableSinks();
    DocumentsView documents = pipeline.documents();
    if (readable.isEmpty() && documents != null) {
      throw new SetupException(
          "The pipeline's copies hold only joined documents, which cannot be verified.");
    } else if (readable.isEmpty()) {
      throw new SetupException("None of the pipeline's sinks keeps a copy that can be read back.");
    }
    pipeline.sinks().stream()
        .filter(sink -> !readable.contains(sink) && (documents == null || !documents.isState(sink)))
        .forEach(
            sink -> caveats.add("Sink " + sink.name() + " keeps no copy that can be read back."));
    return readable;
  }
}
