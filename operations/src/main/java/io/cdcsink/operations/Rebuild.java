package io.cdcsink.operations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.rebuild.CheckedWrites;
import io.cdcsink.operations.internal.rebuild.FromDatabase;
import io.cdcsink.operations.internal.rebuild.FromLog;
import io.cdcsink.operations.internal.rebuild.Refill;
import io.cdcsink.operations.internal.rebuild.TableChoice;
import io.cdcsink.operations.internal.stages.SinkChoice;
import io.cdcsink.operations.internal.stages.StateCheck;
import io.cdcsink.sink.Replacement;
import io.cdcsink.source.SourceCheckpoints;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/**
 * Fills a new index or table beside a sink's live one, catches up, verifies it, and swaps the alias
 * or the name, whether the pipeline is running elsewhere or stopped. Readers never see a missing or
 * half-filled copy, and the old copy is kept. Rows come from the source database, or else from a
 * whole log. After a kill or an interrupt, the same rebuild goes on where it was. Not thread-safe.
 *
 * <pre>{@code
 * Rebuild.of(pipeline, "search", "orders-v2").table("orders").run();
 * }</pre>
 */
public final class Rebuild {
  private static final int SWAP_RETRIES = 4;

  private final PipelineView pipeline;
  private final SinkView sink;
  private final String into;
  private final List<String> names = new ArrayList<>();
  private long rowsPerSecond = Pace.UNLIMITED;
  private Progress progress = (step, done) -> {};

  /**
   * A finished rebuild.
   *
   * @param rows how many the fill read
   * @param notes where the old rows are kept, and what is left to do
   */
  public record Report(long rows, List<String> notes) {}

  private Rebuild(PipelineView pipeline, SinkView sink, String into) {
    this.pipeline = pipeline;
    this.sink = sink;
    this.into = Arguments.text("The new target", into);
  }

  /**
   * For a pipeline that is not running in this process.
   *
   * @param into the new index or table, or a template such as "{table}_v2"
   */
  public static Rebuild of(CdcPipeline pipeline, String sink, String into) {
    PipelineView view = PipelineView.of(pipeline);
    return new Rebuild(view, new SinkChoice(view).add(sink), into);
  }

  /**
   * Adds a table to rebuild, as "orders" or "public.orders", or a joined document. Default: all
   * that the sink gets.
   */
  public Rebuild table(String name) {
    names.add(name);
    return this;
  }

  /** Fills at most so many rows a second. Default: no limit. */
  public Rebuild rowsPerSecond(long limit) {
    Arguments.positive("The rows a second", limit);
    rowsPerSecond = limit;
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Rebuild progress(Progress listener) {
    progress = listener;
    return this;
  }

  /**
   * Blocks until the new targets are live.
   *
   * @throws SetupException if the sink cannot swap, or if the new targets are wrong
   */
  public Report run() {
    DocumentsView documents = pipeline.documents();
    if (documents == null || !documents.goTo(sink.name())) {
      return rebuild();
    }
    boolean getsTables = SinkView.names(pipeline.sinks()).contains(sink.name());
    long named = names.stream().filter(documents.names()::contains).count();
    if (getsTables && !names.isEmpty() && named == 0) {
      return in(pipeline).rebuild();
    } else if (getsTables && (names.isEmpty() || named < names.size())) {
      throw new IllegalArgumentException(
          "Sink %s gets both tables and the documents %s, which are rebuilt apart. Choose with --table"
              .formatted(sink.name(), documents.names()));
    } else if (!new StateCheck(pipeline, documents).allowsWriting()) {
      throw new SetupException(StateCheck.BEHIND);
    }
    return in(documents.stage()).rebuild();
  }

  private Rebuild in(PipelineView stage) {
    var same = new Rebuild(stage, stage.sink(sink.name()), into);
    same.names.addAll(names);
    return same.rowsPerSecond(rowsPerSecond).progress(progress);
  }

  private Report rebuild() {
    Logs.resumeNames(pipeline);
    var pace = new Pace(progress, rowsPerSecond);
    try (var live = new OpenCopy(sink)) {
      Replacement replacement = live.isReadable() ? live.copy().replacement(into) : null;
      if (replacement == null) {
        throw new SetupException(
            "Sink %s cannot swap one target for another. Fill it in place: %s"
                .formatted(sink.name(), RefillAdvice.backfill(List.of(sink.name()))));
      }
      SinkView next = sink.writingTo(replacement.sink());
      if (!pipeline.hasDatabase()) {
        try (var log = new FromLog(pipeline, live, pace);
            var copy = new OpenCopy(next)) {
          return run(log, choose(log, replacement), replacement, live, copy);
        }
      }
      try (var database = new FromDatabase(pipeline, next, replacement, pace)) {
        List<Table> tables = choose(database, replacement);
        return run(database, tables, replacement, live, database.copy());
      }
    }
  }

  private List<Table> choose(Refill refill, Replacement replacement) {
    return TableChoice.of(refill.tables(), names, replacement);
  }

  private Report run(
      Refill refill, List<Table> tables, Replacement replacement, OpenCopy live, OpenCopy next) {
    requireNoneOfOtherStage(tables, replacement);
    List<String> notes = new ArrayList<>(changedSettings(tables));
    var scope =
        tables.stream()
            .map(table -> replacement.newTarget(table) + " " + sink.settings(table))
            .sorted()
            .toList();
    var job = new Job(pipeline.name(), "rebuild", sink.name() + scope, List.of(live));
    Map<Table, Replacement.State> states = new LinkedHashMap<>();
    tables.forEach(table -> states.put(table, requireNonNull(replacement.prepare(table).block())));
    if (job.get("began") != null
        && states.values().stream().allMatch(Replacement.State.LIVE::equals)) {
      notes.add(0, "An earlier run had made the swap.");
      notes.addAll(refill.finish());
      job.finish();
      return new Report(job.count("rows"), List.copyOf(notes));
    }
    states.forEach(
        (table, state) -> {
          if (state == Replacement.State.LIVE
              || (state == Replacement.State.HAS_ROWS && job.get("began") == null)) {
            throw new SetupException(
                (state == Replacement.State.LIVE
                        ? "%s is the live target already. Rebuild into a new name."
                        : "%s already holds rows. Empty or remove it, or rebuild into another name.")
                    .formatted(replacement.newTarget(table)));
          }
        });
    if (states.containsValue(Replacement.State.EMPTY)
        && !states.containsValue(Replacement.State.HAS_ROWS)) {
      job.startAnew();
    }
    Instant now = refill instanceof FromDatabase database ? database.now() : Instant.now();
    Instant began = Instant.parse(requireNonNullElse(job.get("began"), now.toString()));
    job.put("began", began.toString());
    job.save();

    var writes = new CheckedWrites(live, next);
    long rows = refill.fill(tables, job, writes);
    // The second round takes only what came during the first, so writes are held for less.
    refill.catchUp(writes, false);
    refill.catchUp(writes, false);
    writes.requireRight();
    notes.addAll(0, swap(refill, tables, replacement, writes));
    if (pipeline.hasDatabase()) {
      live.withMarks(marks -> marks.noteBackfilled(tables, began));
    }
    notes.addAll(refill.finish());
    job.finish();
    notes.addAll(writes.caveats());
    return new Report(rows, List.copyOf(notes));
  }

  private List<String> swap(
      Refill refill, List<Table> tables, Replacement replacement, CheckedWrites writes) {
    progress.at("swapping", 0);
    Mono<Void> catchUp =
        Mono.<Void>fromRunnable(
                () -> {
                  refill.catchUp(writes, true);
                  writes.requireRight();
                })
            .subscribeOn(Schedulers.boundedElastic());
    // A reader that holds the table for long is no reason to fail, nor to keep the others waiting.
    return requireNonNull(
        Mono.defer(() -> replacement.swap(tables, catchUp))
            .retryWhen(
                Retry.backoff(SWAP_RETRIES, Duration.ofSeconds(1))
                    .filter(
                        e -> e instanceof UnavailableException || e instanceof RetryLaterException)
                    .onRetryExhaustedThrow((spec, last) -> last.failure()))
            .block());
  }

  /** Tables and joined documents are rebuilt apart, so a target with both would lose one kind. */
  private void requireNoneOfOtherStage(List<Table> tables, Replacement replacement) {
    DocumentsView documents = pipeline.documents();
    List<Table> others = List.of();
    if (documents != null) {
      others = takenIn(documents.stage(), documents.names().stream().map(Table::named).toList());
    } else if (pipeline.isSecondStage()) {
      PipelineView first = pipeline.firstStage();
      try (SourceCheckpoints source = Logs.openCheckpoints(first)) {
        Collection<Checkpoint> checkpoints = Logs.checkpointsOrNone(first, source).values();
        others = takenIn(first, first.stops().carriedTables(checkpoints));
      }
    }
    List<Table> lost = TableChoice.sharingTargets(others, tables, replacement);
    if (!lost.isEmpty()) {
      throw new SetupException(
          "The target holds both tables and joined documents, so a new one would lack %s. Fill it in place: %s"
              .formatted(lost, RefillAdvice.backfill(List.of(sink.name()))));
    }
  }

  private List<Table> takenIn(PipelineView stage, Collection<Table> tables) {
    return stage.sinks().stream()
        .filter(each -> each.name().equals(sink.name()))
        .flatMap(own -> tables.stream().filter(own::takes))
        .toList();
  }

  private List<String> changedSettings(List<Table> tables) {
    try (SourceCheckpoints source = Logs.openCheckpoints(pipeline)) {
      Collection<Checkpoint> checkpoints = Logs.checkpointsOrNone(pipeline, source).values();
      if (Collections.disjoint(pipeline.stops().changedTables(checkpoints, sink), tables)) {
        return List.of();
      }
      if (Logs.isRunning(pipeline, source)) {
        throw new SetupException(
            "The pipeline is running with older settings for sink %s, and would write wrong rows to the new target. Stop the pipeline first."
                .formatted(sink.name()));
      }
      return List.of(
          "The sink's settings have changed. Once all its changed tables are rebuilt, run: cdcsink checkpoints accept PIPELINE.yaml --sink %s --yes"
              .formatted(sink.name()));
    }
  }
}
