package io.cdcsink.operations;

import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.internal.tools.DocumentsView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.SweptRows;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.operations.internal.sweep.Ghosts;
import io.cdcsink.operations.internal.sweep.TableSweep;
import io.cdcsink.source.SourceLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds the rows that were deleted while no connector was reading, as a later snapshot in the log
 * shows, and removes them for good. It needs no source database, and the pipeline may be running
 * elsewhere. A snapshot can be filtered without the log saying so, so list the rows first. Not
 * thread-safe.
 *
 * <pre>{@code
 * Sweep.Report listed = Sweep.of(pipeline).list();
 * Sweep.of(pipeline).remove();
 * }</pre>
 */
public final class Sweep {
  private final PipelineView pipeline;
  private final List<String> names = new ArrayList<>();
  private long rowsPerSecond = Pace.UNLIMITED;
  private Progress progress = (step, done) -> {};

  /**
   * What a sweep found.
   *
   * @param records how many of the log's were read
   * @param tables those with a complete snapshot, by name
   * @param caveats what could not be judged or removed, and why
   */
  public record Report(long records, Map<String, Found> tables, List<String> caveats) {

    /** How many rows the snapshots lack. */
    public long rows() {
      return tables.values().stream().mapToLong(Found::rows).sum();
    }

    /** Whether no sink refused to remove a row. */
    public boolean isComplete() {
      return tables.values().stream().allMatch(table -> table.failed == 0);
    }
  }

  /**
   * One table's rows.
   *
   * @param inSnapshot those that its newest complete snapshot has
   * @param rows those that the snapshot lacks. A row that the log no longer has counts once for
   *     each copy
   * @param failed the removals that a sink refused
   * @param keys the first 100
   */
  public record Found(long inSnapshot, long rows, long failed, List<String> keys) {}

  private Sweep(PipelineView pipeline) {
    this.pipeline = pipeline;
  }

  /** For a pipeline that reads Kafka or a file, and that is not running in this process. */
  public static Sweep of(CdcPipeline pipeline) {
    return new Sweep(PipelineView.of(pipeline));
  }

  /** Adds a table to sweep, as "orders" or "public.orders". Default: all. */
  public Sweep table(String name) {
    names.add(name);
    return this;
  }

  /** Removes at most so many rows a second. Default: no limit. */
  public Sweep rowsPerSecond(long limit) {
    Arguments.positive("The rows a second", limit);
    rowsPerSecond = limit;
    return this;
  }

  /** Tells a listener how far it is. Default: none. */
  public Sweep progress(Progress listener) {
    progress = listener;
    return this;
  }

  /** Lists the rows, and changes nothing. Blocks. */
  public Report list() {
    return run(false);
  }

  /** Removes the rows, so that no replay, redrive, rebuild or new sink brings them back. Blocks. */
  public Report remove() {
    return run(true);
  }

  private Report run(boolean removes) {
    if (Logs.hasOnlyDatabase(pipeline)) {
      throw new SetupException(
          "This pipeline reads its database, and has no log to sweep by. To list the rows that the database no longer has, run: cdcsink verify PIPELINE.yaml --against source. To remove them, add --remove-extra.");
    }
    Logs.resumeNames(pipeline);
    List<OpenCopy> copies = new ArrayList<>();
    try (SourceLog log = Logs.require(pipeline.source(), "A sweep");
        SourceTables database = pipeline.hasDatabase() ? Logs.openDatabase(pipeline) : null;
        var ghosts = new Ghosts()) {
      List<String> caveats = new ArrayList<>();
      for (SinkView sink : pipeline.sinks()) {
        if (sink.sink().wantsEveryChange() && !sink.name().equals(DocumentsView.STATE)) {
          caveats.add(
              "Sink %s takes every change of the log and nothing else, so it is not swept."
                  .formatted(sink.name()));
        } else {
          copies.add(new OpenCopy(sink));
        }
      }
      if (removes && pipeline.documents() != null && !Logs.isRunning(pipeline, log)) {
        caveats.add("Swept rows leave their documents when the pipeline next starts.");
      }
      ghosts.read(pipeline, log, progress);
      caveats.addAll(ghosts.caveats());
      var setting =
          new TableSweep.Setting(
              pipeline, ghosts, copies, database, removes, new Pace(progress, rowsPerSecond));
      return sweep(setting, !log.gaps(Logs.checkpointsOrNone(pipeline, log)).isEmpty(), caveats);
    } finally {
      copies.forEach(OpenCopy::close);
    }
  }

  private Report sweep(TableSweep.Setting setting, boolean logHasGaps, List<String> caveats) {
    var snapshots = setting.ghosts().snapshots();
    for (String name : names) {
      if (snapshots.keySet().stream().noneMatch(table -> table.isCalled(name))) {
        throw new IllegalArgumentException(
            "The log has no complete snapshot of %s, only of %s"
                .formatted(name, snapshots.keySet()));
      }
    }
    SweptRows swept =
        setting.copies().stream()
            .map(OpenCopy::sweptRows)
            .reduce(SweptRows.inStore(pipeline), SweptRows::plus);
    Map<String, Found> tables = new TreeMap<>();
    for (var each : snapshots.entrySet()) {
      Table table = each.getKey();
      if ((names.isEmpty() || names.stream().anyMatch(table::isCalled))
          && setting.copies().stream().anyMatch(copy -> copy.view().takes(table))) {
        var sweep = new TableSweep(setting, table, each.getValue());
        swept = sweep.run(swept, logHasGaps);
        tables.put(
            table.toString(),
            new Found(each.getValue().rows(), sweep.found(), sweep.failed(), sweep.examples()));
        if (sweep.hasOverflowed()) {
          caveats.add(
              "The record of sweeps holds %d keys, so some rows of %s have only their tombstones. Fill new sinks with backfill."
                  .formatted(SweptRows.MAX_KEYS, table));
        }
      }
    }
    if (setting.removes() && swept.size() > 0 && !record(swept, setting.copies())) {
      caveats.add(
          "No sink keeps marks and no checkpoint store is free, so the tombstones are this sweep's only record.");
    }
    return new Report(
        setting.ghosts().records(), Collections.unmodifiableMap(tables), List.copyOf(caveats));
  }

  private boolean record(SweptRows swept, List<OpenCopy> copies) {
    boolean isRecorded = swept.addToStore(pipeline);
    for (OpenCopy copy : copies) {
      isRecorded |= copy.withMarks(marks -> marks.add(swept)).isPresent();
    }
    return isRecorded;
  }
}
