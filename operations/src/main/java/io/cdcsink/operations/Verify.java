package io.cdcsink.operations;

import static java.util.Objects.requireNonNull;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.Verification.CopyReport;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.stages.SinkChoice;
import io.cdcsink.operations.internal.stages.StateCheck;
import io.cdcsink.operations.internal.verify.LogVerification;
import io.cdcsink.operations.internal.verify.Repairs;
import io.cdcsink.operations.internal.verify.SourceVerification;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
  private final SinkChoice chosen;
  private boolean againstSource;
  private long rowsPerSecond = Pace.UNLIMITED;
  private boolean repair;
  private boolean removeExtra;
  private Progress progress = (step, done) -> {};

  private Verify(PipelineView pipeline) {
    this.pipeline = pipeline;
    chosen = new SinkChoice(pipeline);
  }

  /** For a pipeline that is not running in this process. By default it changes nothing. */
  public static Verify of(CdcPipeline pipeline) {
    return new Verify(PipelineView.of(pipeline));
  }

  /** Adds a sink to check. Default: all that can be read back. */
  public Verify sink(String name) {
    chosen.add(name);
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
    List<SinkView> sinks = readable(pipeline, caveats);
    if (sinks.isEmpty()) {
      throw new SetupException("None of the pipeline's sinks keeps a copy that can be read back.");
    }
    var repairs = new Repairs(repair, removeExtra);
    Verification tables =
        againstSource || Logs.hasOnlyDatabase(pipeline)
            ? againstDatabase(pipeline, sinks, repairs, caveats)
            : new LogVerification(pipeline, sinks, repairs, new Pace(progress, rowsPerSecond))
                .run(caveats);
    DocumentsView documents = pipeline.documents();
    return documents == null ? tables : withDocuments(tables, documents);
  }

  private Verification againstDatabase(
      PipelineView stage, List<SinkView> sinks, Repairs repairs, List<String> caveats) {
    try (var session =
        new SourceSession(stage, sinks, List.of(), new Pace(progress, rowsPerSecond))) {
      return new SourceVerification(session, repairs).run(caveats);
    }
  }

  /** The state has been compared as a copy, and the documents are now compared with its join. */
  private Verification withDocuments(Verification tables, DocumentsView documents) {
    List<String> caveats = new ArrayList<>(tables.caveats());
    Map<String, CopyReport> copies = new LinkedHashMap<>(tables.copies());
    List<SinkView> sinks = readable(documents.stage(), caveats);
    var check = new StateCheck(pipeline, documents);
    if (sinks.isEmpty()) {
      return new Verification(
          tables.records(), tables.copies(), caveats.stream().distinct().toList());
    } else if ((repair || removeExtra) ? check.allowsWriting() : check.allowsReading()) {
      CopyReport state = requireNonNull(copies.get(DocumentsView.STATE));
      if (state.left() > 0) {
        caveats.add(
            "The documents that hold the wrong rows of %s are wrong too, and are not counted."
                .formatted(DocumentsView.STATE));
      }
      // A document is not extra just because the state lacks its root.
      var repairs = new Repairs(repair, removeExtra && (state.missing() == 0 || state.left() == 0));
      againstDatabase(documents.stage(), sinks, repairs, caveats)
          .copies()
          .forEach((sink, report) -> copies.merge(sink, report, Verify::sum));
    } else {
      caveats.add("The documents were not compared. " + StateCheck.BEHIND);
    }
    return new Verification(
        tables.records(),
        Collections.unmodifiableMap(copies),
        caveats.stream().distinct().toList());
  }

  private static CopyReport sum(CopyReport one, CopyReport other) {
    return new CopyReport(
        one.expected() + other.expected(),
        one.missing() + other.missing(),
        one.different() + other.different(),
        one.extra() + other.extra(),
        one.inFlight() + other.inFlight(),
        one.expired() + other.expired(),
        one.unjudged() + other.unjudged(),
        one.repaired() + other.repaired(),
        Stream.concat(one.examples().stream(), other.examples().stream()).toList());
  }

  /** A sink that was named and cannot be read back stays in, and fails its comparison. */
  private List<SinkView> readable(PipelineView stage, List<String> caveats) {
    if (!chosen.isAll()) {
      return chosen.in(stage);
    }
    List<SinkView> readable = stage.readableSinks();
    stage.sinks().stream()
        .filter(sink -> !readable.contains(sink))
        .forEach(
            sink -> caveats.add("Sink " + sink.name() + " keeps no copy that can be read back."));
    return readable;
  }
}
