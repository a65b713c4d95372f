package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.verify.LogComparison;
import io.cdcsink.operations.internal.verify.LogToCheckpoint;
import io.cdcsink.operations.internal.verify.UnshapedRows;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out from the log what each copy should hold, up to the checkpoints and through the
 * pipeline's own filters and mappings, and compares the real rows with that. The pipeline may be
 * running elsewhere meanwhile. Rows are sorted on disk, so memory does not grow with them. Not
 * thread-safe.
 *
 * <pre>{@code
 * Verification result = Verify.of(pipeline).repair().run();
 * }</pre>
 */
public final class Verify {
  private final PipelineView pipeline;
  private final List<SinkView> chosen = new ArrayList<>();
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

  /** Writes missing and different rows again, through their guards. Default: off. */
  public Verify repair() {
    repair = true;
    return this;
  }

  /** Removes extra rows, those that other programs wrote too. Default: off. */
  public Verify removeExtra() {
    removeExtra = true;
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Verify progress(Progress listener) {
    progress = listener;
    return this;
  }

  /** Reads the log and the copies, and blocks until it has compared them. */
  public Verification run() {
    Logs.resumeNames(pipeline);
    List<String> caveats = new ArrayList<>();
    List<LogComparison> checks = new ArrayList<>();
    try (SourceLog log = Logs.require(pipeline.source(), "Verifying");
        var unshapedRows = new UnshapedRows(pipeline)) {
      var reading = new LogToCheckpoint(pipeline, log, caveats, progress);
      for (SinkView sink : chosen.isEmpty() ? readable(caveats) : chosen) {
        checks.add(new LogComparison(sink, reading.isWhole(), progress));
      }
      long records =
          reading.readSettled(
              change -> checks.forEach(check -> check.expect(change)),
              change -> checks.forEach(check -> check.leaveUnjudged(change)));
      checks.forEach(check -> check.compare(reading.hasUnreadable()));
      // Only now, so that whatever a running pipeline had written by then is in this part.
      if (checks.stream().anyMatch(LogComparison::hasMismatches)) {
        reading.readRest(change -> checks.forEach(check -> check.dismiss(change)));
      }
      if (reading.hasUndecodable()) {
        checks.forEach(LogComparison::leaveUnknownRowsUnjudged);
      }
      if (repair) {
        checks.forEach(check -> check.forEachIncomplete(unshapedRows::want));
      }
      if (!unshapedRows.wantsNone()) {
        reading.readSettledAgain(unshapedRows::offer);
      }
      Map<String, Verification.CopyReport> copies = new LinkedHashMap<>();
      checks.forEach(
          check ->
              copies.put(check.sink(), check.conclude(repair, removeExtra, unshapedRows, caveats)));
      return new Verification(records, Collections.unmodifiableMap(copies), List.copyOf(caveats));
    } finally {
      checks.forEach(LogComparison::close);
    }
  }

  private List<SinkView> readable(List<String> caveats) {
    List<SinkView> readable = pipeline.readableSinks();
    if (readable.isEmpty()) {
      throw new SetupException("None of the pipeline's sinks keeps a copy that can be read back.");
    }
    pipeline.sinks().stream()
        .filter(sink -> !readable.contains(sink))
        .forEach(
            sink -> caveats.add("Sink " + sink.name() + " keeps no copy that can be read back."));
    return readable;
  }
}
