package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.operations.Results.VerificationValue;
import io.cdcsink.operations.internal.Logs;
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
  private final Plan plan;
  private final List<Plan.Route> chosen = new ArrayList<>();
  private boolean repair;
  private boolean removeExtra;
  private Progress progress = (step, done) -> {};

  private Verify(Plan plan) {
    this.plan = plan;
  }

  /** For a pipeline that is not running in this process. By default it changes nothing. */
  public static Verify of(CdcPipeline pipeline) {
    return new Verify(Plan.of(pipeline));
  }

  /** Adds a sink to check. Default: all that can be read back. */
  public Verify sink(String name) {
    Plan.Route route = Routes.named(plan, name);
    if (!chosen.contains(route)) {
      chosen.add(route);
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
    Logs.resumeNames(plan);
    List<String> caveats = new ArrayList<>();
    List<CopyCheck> checks = new ArrayList<>();
    try (SourceLog log = Logs.require(plan.source(), "Verifying");
        var sourceRows = new SourceRows(plan.steps())) {
      var reading = new LogToCheckpoint(plan, log, caveats, progress);
      for (Plan.Route route : chosen.isEmpty() ? readable(caveats) : chosen) {
        checks.add(new CopyCheck(route, reading.isWhole(), progress));
      }
      long records =
          reading.readSettled(
              change -> checks.forEach(check -> check.expect(change)),
              change -> checks.forEach(check -> check.spare(change)));
      checks.forEach(check -> check.compare(reading.hasUnreadable()));
      // Only now, so that whatever a running pipeline had written by then is in this part.
      if (checks.stream().anyMatch(CopyCheck::hasSuspects)) {
        reading.readRest(change -> checks.forEach(check -> check.excuse(change)));
      }
      if (reading.hasUndecodable()) {
        checks.forEach(CopyCheck::spareUnknownRows);
      }
      if (repair) {
        checks.forEach(check -> check.forEachIncomplete(sourceRows::want));
      }
      if (!sourceRows.wantsNone()) {
        reading.readSettledAgain(sourceRows::offer);
      }
      Map<String, Verification.CopyReport> copies = new LinkedHashMap<>();
      checks.forEach(
          check ->
              copies.put(check.sink(), check.conclude(repair, removeExtra, sourceRows, caveats)));
      return new VerificationValue(
          records, Collections.unmodifiableMap(copies), List.copyOf(caveats));
    } finally {
      checks.forEach(CopyCheck::close);
    }
  }

  private List<Plan.Route> readable(List<String> caveats) {
    List<Plan.Route> readable = Routes.readable(plan);
    if (readable.isEmpty()) {
      throw new SetupException("None of the pipeline's sinks keeps a copy that can be read back.");
    }
    plan.routes().stream()
        .filter(route -> !readable.contains(route))
        .forEach(
            route ->
                caveats.add(
                    "Sink " + route.sink().name() + " keeps no copy that can be read back."));
    return readable;
  }
}
