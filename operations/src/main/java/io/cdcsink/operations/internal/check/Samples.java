package io.cdcsink.operations.internal.check;

import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Change;
import io.cdcsink.change.ColumnType;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.check.Finding;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.tools.LogDecoder;
import io.cdcsink.internal.tools.NamesView;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.source.Page;
import io.cdcsink.source.SourceLog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A few changes of each table, taken through the pipeline's own decoding and shaping. */
final class Samples {
  private static final int RECORDS_PER_END = 200;
  private static final int CHANGES_PER_TABLE = 50;
  private static final int MAX_CHANGES = 20_000;
  private static final long MAX_BYTES = 32 << 20;
  private static final long BYTES_PER_TABLE = 256 << 10;
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final PipelineView pipeline;
  private final NamesView names;
  private final Consumer<Finding> ofSource;
  private final Consumer<Finding> ofPipeline;
  private final Map<Table, Deque<Change>> shaped = new LinkedHashMap<>();
  private final List<Table> empty = new ArrayList<>();
  private final Set<ColumnType.Kind> kinds = EnumSet.noneOf(ColumnType.Kind.class);
  private long deadline;
  private long bytes;
  private int changes;

  Samples(PipelineView pipeline, Consumer<Finding> ofSource, Consumer<Finding> ofPipeline) {
    this.pipeline = pipeline;
    this.ofSource = ofSource;
    // The catalog and the records each show a wrong table's name, in other words after the comma.
    Set<String> said = new HashSet<>();
    this.ofPipeline =
        finding -> {
          if (said.add(finding.message().replaceFirst(", which the (source|stream) .*", ""))) {
            ofPipeline.accept(finding);
          }
        };
    names = new NamesView(pipeline);
  }

  /** Stands for a table of which there is no row to try. */
  static Change withNoRow(Table table) {
    return Change.builder(table, Operation.TRUNCATE, Version.of("check", 0)).build();
  }

  static String some(Collection<?> all) {
    return all.stream().limit(5).map(String::valueOf).collect(joining(", "))
        + (all.size() > 5 ? " and " + (all.size() - 5) + " more" : "");
  }

  Set<ColumnType.Kind> columnKinds() {
    return kinds;
  }

  /** From the log if there is one, and otherwise from the source database. Blocks. */
  void take(@Nullable SourceLog log, Map<String, Checkpoint> checkpoints) {
    pipeline.resumeNames(checkpoints::values);
    names.wrongTables().stream().map(Finding::problem).forEach(ofPipeline);
    deadline = System.nanoTime() + PATIENCE.toNanos();
    if (log != null) {
      fromLog(log, checkpoints);
    }
    if (pipeline.hasDatabase()) {
      try (SourceTables database = pipeline.openDatabase(checkpoints.values())) {
        List<Table> tables = database.plannedTables();
        if (log == null) {
          tables.forEach(table -> fromTable(database, table));
        }
      } catch (CdcException e) {
        String reason = SinkView.reason(e) + ".";
        // A run of a source that has its own connection does not depend on this one.
        ofSource.accept(
            pipeline.source().database() == null
                ? Finding.problem(reason)
                : Finding.notChecked("Its rows could not be read beside it."));
      }
    }
    for (String name : names.unseenTables()) {

      ofPipeline.accept(
          Finding.advice(
              "A setting names table \"%s\", which the source has not shown. Correct it, or if the table comes later, write it as \"%1$s?\"."
                  .formatted(name)));
    }
    if (isOver()) {
      ofPipeline.accept(
          Finding.notChecked("The source is large, so only some of its tables were tried."));
    } else if (changes == 0 || !empty.isEmpty()) {
      ofPipeline.accept(
          Finding.notChecked(
              "There was no row%s to try the columns' names and types on."
                  .formatted(empty.isEmpty() ? "" : " of " + some(empty))));
    }
  }

  private boolean isOver() {
    return bytes > MAX_BYTES
        || shaped.size() * CHANGES_PER_TABLE > MAX_CHANGES
        || System.nanoTime() - deadline > 0;
  }

  /** The records that a run would read first, and then the newest. */
  private void fromLog(SourceLog log, Map<String, Checkpoint> checkpoints) {
    // A pipe has no end, and reading it would take its records from the pipeline.
    List<SourceLog.Extent> extents =
        log.extents().stream().filter(e -> e.end() < Long.MAX_VALUE).toList();
    ToLongFunction<SourceLog.Extent> next =
        extent -> {
          Checkpoint kept = checkpoints.get(extent.partition());
          return Math.max(extent.first(), kept == null ? 0 : kept.position().offset());
        };
    Map<String, Long> unread = Logs.offsets(extents, next);
    ToLongFunction<SourceLog.Extent> newest = e -> Math.max(e.first(), e.end() - RECORDS_PER_END);
    LogDecoder decoder = pipeline.decoder();
    Predicate<Page> reading =
        page -> {
          Finding.attempt(ofPipeline, () -> decoder.decode(page, decoded -> add(decoded, unread)));
          return !isOver();
        };
    log.read(
        unread,
        Logs.offsets(
            extents, e -> Math.min(next.applyAsLong(e) + RECORDS_PER_END, newest.applyAsLong(e))),
        reading);
    log.read(Logs.offsets(extents, newest), Logs.offsets(extents, SourceLog.Extent::end), reading);
  }

  private void add(LogDecoder.Decoded decoded, Map<String, Long> unread) {
    CdcException failure = decoded.failure();
    if (failure != null
        && decoded.record().offset() >= unread.getOrDefault(decoded.partition(), 0L)) {
      ofSource.accept(
          Finding.problem(
              "A record of %s cannot be decoded: %s."
                  .formatted(decoded.partition(), SinkView.reason(failure))));
    }
    bytes += decoded.record().size();
    decoded.changes().forEach(this::add);
  }

  private void fromTable(SourceTables database, Table table) {
    if (isOver() || pipeline.sinks().stream().noneMatch(sink -> sink.takes(table))) {
      return;
    }
    Finding.attempt(
        ofPipeline,
        () -> {
          for (Change row : firstRows(database.table(table))) {
            bytes += row.row().toJson().length;
            Finding.attempt(ofPipeline, () -> names.check(row));
            add(row);
          }
        });
  }

  private List<Change> firstRows(SourceTable table) {
    try {
      List<Change> rows = table.read(null, CHANGES_PER_TABLE, BYTES_PER_TABLE).rows();
      if (rows.isEmpty()) {
        empty.add(table.table());
      }
      return rows;
    } catch (CdcException e) {
      ofPipeline.accept(
          Finding.notChecked(
              "No row of %s was tried: %s.".formatted(table.table(), SinkView.reason(e))));
      return List.of();
    }
  }

  private void add(Change change) {
    if (change.operation() == Operation.TRUNCATE) {
      return;
    }
    changes++;
    Change result = attempt(change, pipeline::shape, ofPipeline);
    if (result != null) {
      if (change.after() != null) {
        change.row().schema().types().values().forEach(type -> kinds.add(type.kind()));
      }
      Deque<Change> newest = shaped.computeIfAbsent(result.table(), table -> new ArrayDeque<>());
      newest.addLast(result);
      if (newest.size() > CHANGES_PER_TABLE) {
        newest.removeFirst();
      }
    }
  }

  /** The changes as the sink would get them. Any thread may call this, after {@link #take}. */
  List<Change> shapedFor(SinkView sink, Consumer<Finding> findings) {
    List<Change> own = new ArrayList<>();
    for (Change change : shaped.values().stream().flatMap(Deque::stream).toList()) {
      Change result = attempt(change, sink::shape, findings);
      if (result != null && result.key().isNone()) {
        findings.accept(
            Finding.problem(
                "The records of %s have no key. Declare its key's columns: key, under tables in YAML."
                    .formatted(result.table())));
      } else if (result != null) {
        own.add(result);
      }
    }
    empty.stream().filter(sink::takes).map(Samples::withNoRow).forEach(own::add);
    return own;
  }

  /** Null if the change is dropped or fails. */
  private static @Nullable Change attempt(
      Change change, Function<Change, Shaped> shaping, Consumer<Finding> findings) {
    try {
      Shaped result = shaping.apply(change);
      CdcException failure = result.failure();
      if (failure != null) {
        findings.accept(
            Finding.problem(
                "A change to %s would fail: %s."
                    .formatted(change.table(), SinkView.reason(failure))));
      }
      return result.change();
    } catch (SetupException e) {
      findings.accept(Finding.problem(String.valueOf(e.getMessage())));
      return null;
    }
  }
}
