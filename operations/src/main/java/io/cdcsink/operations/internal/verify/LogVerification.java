package io.cdcsink.operations.internal.verify;

import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Verification;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One comparison of a pipeline's copies with its log, up to the checkpoints. */
public record LogVerification(
    PipelineView pipeline, List<SinkView> sinks, Repairs repairs, Pace pace) {
  public Verification run(List<String> caveats) {
    Logs.resumeNames(pipeline);
    List<LogComparison> checks = new ArrayList<>();
    try (SourceLog log = Logs.require(pipeline.source(), "Verifying");
        var unshapedRows = new UnshapedRows(pipeline)) {
      var reading = new LogToCheckpoint(pipeline, log, caveats, pace.progress());
      for (SinkView sink : sinks) {
        checks.add(new LogComparison(sink, reading.isWhole(), pace));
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
      if (repairs.rewrite()) {
        checks.forEach(check -> check.forEachIncomplete(unshapedRows::want));
      }
      if (!unshapedRows.wantsNone()) {
        reading.readSettledAgain(unshapedRows::offer);
      }
      Map<String, Verification.CopyReport> copies = new LinkedHashMap<>();
      checks.forEach(
          check -> copies.put(check.sink(), check.conclude(repairs, unshapedRows, caveats)));
      return new Verification(records, Collections.unmodifiableMap(copies), List.copyOf(caveats));
    } finally {
      checks.forEach(LogComparison::close);
    }
  }
}
