package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.backfill.Fill;
import io.cdcsink.operations.internal.backfill.Needs;
import io.cdcsink.operations.internal.backfill.Restart;
import io.cdcsink.operations.internal.copy.ExtraRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.source.RowsNotInSource;
import io.cdcsink.operations.internal.source.SourceSession;
import io.cdcsink.operations.internal.source.StreamLag;
import io.cdcsink.operations.internal.stages.SinkChoice;
import io.cdcsink.operations.internal.stages.StateCheck;
import io.cdcsink.operations.internal.verify.SourceVerification;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Fills a pipeline's copies from its source database, whether the pipeline is running elsewhere or
 * stopped. No row goes back, no deleted row returns, and no write to the source waits. A finished
 * backfill lifts the stop for an added sink or table, a changed pipeline, a lost copy or a gap in
 * the log. After a kill or an interrupt, the same backfill goes on where it was. Not thread-safe.
 *
 * <pre>{@code
 * Backfill.of(pipeline).table("orders").sink("search").run();
 * }</pre>
 */
public final class Backfill {
  private final PipelineView pipeline;
  private final SinkChoice chosen;
  private final List<String> tables = new ArrayList<>();
  private long rowsPerSecond = Pace.UNLIMITED;
  private Progress progress = (step, done) -> {};

  /**
   * What a backfill did, with the work of the runs that it went on from.
   *
   * @param rows how many were read from the source database
   * @param sinks by name, in the pipeline's order
   * @param liftedStop whether the pipeline would have stopped or read its log again, and now goes
   *     on
   * @param caveats what was left undone, and why
   */
  public record Report(
      long rows, Map<String, Counts> sinks, boolean liftedStop, List<String> caveats) {
    /** Whether every sink took every row. */
    public boolean isComplete() {
      return sinks.values().stream().allMatch(sink -> sink.failed == 0);
    }
  }

  /**
   * One sink's rows.
   *
   * @param written those that it took, with the deletes of rows that {@code keepRows} rejects
   * @param removed those that the source no longer has, after a gap or a loss
   * @param busy those that changed during every attempt to read them, and that the stream brings
   * @param failed those that could not be mapped or written
   */
  public record Counts(long written, long removed, long busy, long failed) {}

  private Backfill(PipelineView pipeline) {
    this.pipeline = pipeline;
    chosen = new SinkChoice(pipeline);
  }

  /** For a pipeline that has a source database, and that is not running in this process. */
  public static Backfill of(CdcPipeline pipeline) {
    return new Backfill(PipelineView.of(pipeline));
  }

  /**
   * Adds a table to fill, as "orders" or "public.orders", or a joined document. Default: all that
   * the stream carries.
   */
  public Backfill table(String name) {
    tables.add(name);
    return this;
  }

  /**
   * Adds a sink to fill. Default: all but those that want every change and cannot be read back,
   * such as once-only handlers.
   *
   * @throws IllegalArgumentException if the sink is one of those
   */
  public Backfill sink(String name) {
    SinkView sink = new SinkChoice(pipeline).add(name);
    if (sink.isOnceOnly()) {
      throw new IllegalArgumentException(whyNotFilled(sink));
    }
    chosen.add(name);
    return this;
  }

  private static String whyNotFilled(SinkView sink) {
    return "Sink %s takes every change, and would mistake rows from the source database for new changes, so it is not filled."
        .formatted(sink.name());
  }

  /** Reads at most so many rows a second. Default: no limit. */
  public Backfill rowsPerSecond(long limit) {
    Arguments.positive("The rows a second", limit);
    rowsPerSecond = limit;
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Backfill progress(Progress listener) {
    progress = listener;
    return this;
  }

  /** Blocks until the copies are filled. */
  public Report run() {
    List<String> caveats = new ArrayList<>();
    List<SinkView> sinks = sinks(pipeline, caveats);
    DocumentsView documents = pipeline.documents();
    if (sinks.isEmpty()) {
      throw new SetupException(String.join(" ", caveats));
    } else if (documents == null || sinks.stream().noneMatch(documents::isState)) {
      return fill(pipeline, sinks, tables, false, caveats).report;
    }
    if (!Logs.isRunning(documents.stage(), null)) {
      documents.adoptDefinition();
    }
    List<String> ofSource =
        tables.stream().filter(name -> !documents.names().contains(name)).toList();
    Filled first =
        tables.isEmpty() || !ofSource.isEmpty()
            ? fill(pipeline, sinks, ofSource, false, caveats)
            : null;
    return withDocuments(first, documents, caveats);
  }

  /** A stage's report, and whether the documents' state had missed deletes. */
  private record Filled(Report report, boolean stateMissedDeletes) {}

  /** The state has been filled as a copy, and the documents' sinks are now filled with its join. */
  private Report withDocuments(
      @Nullable Filled first, DocumentsView documents, List<String> caveats) {
    List<String> named = tables.stream().filter(documents.names()::contains).toList();
    List<SinkView> sinks = sinks(documents.stage(), caveats);
    Report report = first == null ? new Report(0, Map.of(), false, List.of()) : first.report;
    Map<String, Counts> counts = new LinkedHashMap<>(report.sinks);
    boolean lifted = report.liftedStop;
    if (sinks.isEmpty() || (named.isEmpty() && !tables.isEmpty())) {
      caveats.add(
          "The pipeline writes the documents whose rows have changed, now or when it next starts.");
    } else if (new StateCheck(pipeline, documents).allowsWriting()) {
      Report second =
          fill(documents.stage(), sinks, named, first != null && first.stateMissedDeletes, caveats)
              .report;
      second.sinks.forEach((sink, own) -> counts.merge(sink, own, Backfill::sum));
      lifted |= second.liftedStop;
    } else if (first == null) {
      throw new SetupException(StateCheck.BEHIND);
    } else {
      caveats.add("No document was written. " + StateCheck.BEHIND);
    }
    return new Report(
        report.rows,
        Collections.unmodifiableMap(counts),
        lifted,
        caveats.stream().distinct().toList());
  }

  private static Counts sum(Counts one, Counts other) {
    return new Counts(
        one.written + other.written,
        one.removed + other.removed,
        one.busy + other.busy,
        one.failed + other.failed);
  }

  private Filled fill(
      PipelineView stage,
      List<SinkView> sinks,
      List<String> names,
      boolean removesDeleted,
      List<String> caveats) {
    try (var session = new SourceSession(stage, sinks, names, new Pace(progress, rowsPerSecond))) {
      Needs needs = Needs.of(session);
      Job job = session.job("backfill", needs.summary());
      var restart = new Restart(session, job, needs);
      Instant began =
          Instant.parse(
              Objects.requireNonNullElseGet(
                  job.get("began"), () -> session.now().time().toString()));
      job.put("began", began.toString());
      Map<String, Counts> counts = new LinkedHashMap<>();
      try (var fill = new Fill(session, job)) {
        fill.run();
        caveats.addAll(session.caveats());
        caveats.addAll(fill.reasons());
        for (OpenCopy copy : session.copies()) {
          long removed =
              removesDeleted || needs.hasMissedDeletes(copy)
                  ? removeDeletedRows(session, copy, caveats)
                  : 0;
          counts.put(
              copy.name(),
              new Counts(fill.written(copy), removed, fill.busy(copy), fill.failed(copy)));
        }
        // With a dead-letter queue, a run would go on without such rows too.
        boolean isFilled =
            counts.values().stream().allMatch(sink -> sink.failed <= pipeline.toleratedFailures());
        boolean lifted = isFilled && restart.liftStops();
        for (OpenCopy copy : isFilled ? session.copies() : List.<OpenCopy>of()) {
          copy.withMarks(marks -> marks.noteBackfilled(session.tablesOf(copy), began));
        }
        caveats.addAll(restart.caveats());
        SourceVerification.forgetUnfinished(session);
        DocumentsView documents = stage.documents();
        OpenCopy state =
            session.copies().stream()
                .filter(copy -> copy.name().equals(DocumentsView.STATE))
                .findAny()
                .orElse(null);
        if (documents != null
            && state != null
            && isFilled
            && session.otherTablesOf(state).isEmpty()
            && !session.isRunning()) {
          documents.markCaughtUp();
        }
        job.finish();
        return new Filled(
            new Report(
                fill.rows(), Collections.unmodifiableMap(counts), lifted, List.copyOf(caveats)),
            documents != null && state != null && needs.hasMissedDeletes(state));
      }
    }
  }

  private List<SinkView> sinks(PipelineView stage, List<String> caveats) {
    chosen.in(stage).stream()
        .filter(SinkView::isOnceOnly)
        .forEach(sink -> caveats.add(whyNotFilled(sink)));
    return chosen.in(stage).stream().filter(sink -> !sink.isOnceOnly()).toList();
  }

  private static long removeDeletedRows(
      SourceSession session, OpenCopy copy, List<String> caveats) {
    if (!copy.isReadable()) {
      caveats.add(
          "Sink %s cannot be read back, so it keeps the rows whose deletes it has missed."
              .formatted(copy.name()));
      return 0;
    }
    try (var deleted = new RowsNotInSource(session, copy, new StreamLag(session), session.now())) {
      deleted.claimAll();
      ExtraRows found = deleted.find(true);
      long removed = deleted.remove();
      caveats.addAll(deleted.caveats());
      if (found.count() > 0 && !deleted.keepsDeletedRows()) {
        caveats.add(
            "Sink %s refused to remove %d rows that the source no longer has."
                .formatted(copy.name(), found.count()));
      }
      return removed;
    }
  }
}
