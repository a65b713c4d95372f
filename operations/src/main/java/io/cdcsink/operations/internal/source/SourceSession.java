package io.cdcsink.operations.internal.source;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.database.SourceTable;
import io.cdcsink.internal.database.SourceTables;
import io.cdcsink.internal.tools.PipelineView;
import io.cdcsink.internal.tools.Shaped;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.operations.internal.copy.OpenCopy;
import io.cdcsink.operations.internal.job.Job;
import io.cdcsink.operations.internal.job.Pace;
import io.cdcsink.operations.internal.log.Logs;
import io.cdcsink.sink.Delivery;
import io.cdcsink.source.SourceCheckpoints;
import io.cdcsink.source.database.RowPage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline's source database, its checkpoints and some of its sinks, open for one tool. */
public final class SourceSession implements AutoCloseable {
  private static final long MAX_PAGE_BYTES = 4 << 20;

  private final PipelineView pipeline;
  private final Pace pace;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final List<OpenCopy> copies = new ArrayList<>();
  private final @Nullable SourceCheckpoints source;
  private List<SourceTable> tables;
  private final List<Table> streamed;
  private final Map<String, Table> withEmptyTopics;

  /** With no table names, it has every table that the stream carries to one of the sinks. */
  public SourceSession(PipelineView pipeline, List<SinkView> sinks, List<String> names, Pace pace) {
    this.pipeline = pipeline;
    this.pace = pace;
    Logs.resumeNames(pipeline);
    source = Logs.openCheckpoints(pipeline);
    try {
      Optional.ofNullable(source).ifPresent(open -> closers.push(open::close));
      SourceTables database = pipeline.openDatabase(checkpoints().values());
      closers.push(database::close);
      streamed = database.tables();
      withEmptyTopics =
          new TreeMap<>(names.isEmpty() ? database.tablesWithEmptyTopics() : Map.of());
      withEmptyTopics.values().removeIf(table -> !isTaken(table, sinks));
      tables =
          (names.isEmpty()
                  ? streamed.stream()
                  : names.stream().flatMap(name -> called(database, name, sinks)))
              .distinct()
              .filter(table -> isTaken(table, sinks))
              .map(database::table)
              .toList();
      if (tables.isEmpty()) {
        throw new SetupException(
            "The stream shows no table of the source database that goes to %s. %s"
                .formatted(
                    SinkView.names(sinks),
                    pipeline.source().database() != null
                        ? "Start the pipeline first, which takes a snapshot."
                        : "Change a row of each table, or give the connector's properties under sourceDatabase.connector."));
      }
      for (SinkView sink : sinks) {
        var copy = new OpenCopy(sink);
        closers.push(copy::close);
        copies.add(copy);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static Stream<Table> called(SourceTables database, String name, List<SinkView> sinks) {
    List<Table> called = database.called(name);
    if (called.stream().noneMatch(table -> isTaken(table, sinks))) {
      throw new IllegalArgumentException(
          "Table %s goes to none of the sinks %s".formatted(name, SinkView.names(sinks)));
    }
    return called.stream();
  }

  private static boolean isTaken(Table table, List<SinkView> sinks) {
    return sinks.stream().anyMatch(sink -> sink.takes(table));
  }

  public PipelineView pipeline() {
    return pipeline;
  }

  public Pace pace() {
    return pace;
  }

  public @Nullable SourceCheckpoints source() {
    return source;
  }

  /** As they are now. */
  public Map<String, Checkpoint> checkpoints() {
    return Logs.checkpointsOrNone(pipeline, source);
  }

  public boolean isRunning() {
    return Logs.isRunning(pipeline, source);
  }

  public List<OpenCopy> copies() {
    return copies;
  }

  public List<OpenCopy> copiesOf(SourceTable table) {
    return copies.stream().filter(copy -> copy.view().takes(table.table())).toList();
  }

  public List<SourceTable> tables() {
    return tables;
  }

  /** Leaves the other tables out from now on. */
  public void keepOnly(List<Table> kept) {
    tables = tables.stream().filter(table -> kept.contains(table.table())).toList();
  }

  public Set<Table> tablesOf(OpenCopy copy) {
    return tables.stream().map(SourceTable::table).filter(copy.view()::takes).collect(toSet());
  }

  /** The tables that go to the sink, and that this session leaves out. */
  public Set<Table> otherTablesOf(OpenCopy copy) {
    Set<Table> own = tablesOf(copy);
    return streamed.stream()
        .filter(table -> copy.view().takes(table) && !own.contains(table))
        .collect(toSet());
  }

  /**
   * The partitions of the tables that cannot be read, since nothing shows the form of their rows.
   */
  public Set<String> partitionsOfUnreadTables() {
    return withEmptyTopics.keySet();
  }

  /** The tables of those partitions. */
  public Collection<Table> unreadTables() {
    return withEmptyTopics.values();
  }

  /** The tables and columns that have been left unread, in whole sentences. */
  public List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    tables.forEach(table -> table.caveat().ifPresent(caveats::add));
    if (!withEmptyTopics.isEmpty()) {
      caveats.add(
          ("The tables %s were NOT read, since their topics show no row. Change a row of each, or give"
                  + " the connector's properties, with topic.prefix, under sourceDatabase.connector.")
              .formatted(withEmptyTopics.values().stream().distinct().toList()));
    }
    return caveats;
  }

  /** The same work after a kill has the same tables, sinks and settings, and the same details. */
  public Job job(String kind, Object details) {
    return new Job(pipeline.name(), kind, scope(details), copies);
  }

  /** Also forgets the work on all the tables, of each of these sinks or of the whole pipeline. */
  public void forgetJob(String kind, Object details) {
    Set<String> scopes = new HashSet<>(Set.of(scope(details)));
    scopes.add(scope(details, streamed, pipeline.readableSinks()));
    copies.forEach(
        copy -> scopes.add(scope(details, streamed, List.of(pipeline.sink(copy.name())))));
    scopes.forEach(scope -> Job.forget(pipeline.name(), kind, scope, copies));
  }

  private String scope(Object details) {
    return scope(
        details,
        tables.stream().map(SourceTable::table).toList(),
        copies.stream().map(OpenCopy::view).toList());
  }

  private static String scope(Object details, List<Table> tables, List<SinkView> sinks) {
    var scope = new StringJoiner("\n").add(details.toString());
    for (Table table : tables) {
      sinks.stream()
          .filter(sink -> sink.takes(table))
          .forEach(sink -> scope.add(table + " " + sink.name() + " " + sink.settings(table)));
    }
    return scope.toString();
  }

  /** From the database's statistics. */
  public long estimatedRows() {
    return tables.stream().mapToLong(table -> Math.max(0, table.estimatedRows())).sum();
  }

  /** The next page, at the work's pace, of a size that makes one batch for each sink. */
  public RowPage read(SourceTable table, @Nullable String cursor) {
    RowPage page = readAgain(table, cursor);
    pace.spend(page.rows().size());
    return page;
  }

  /** Like {@link #read}, for rows that have had their time already. */
  RowPage readAgain(SourceTable table, @Nullable String cursor) {
    List<Delivery> limits = copies.stream().map(copy -> copy.view().delivery()).toList();
    return table.read(
        cursor,
        pace.rowsPerStep(limits.stream().mapToInt(Delivery::batchRecords).min().orElseThrow()),
        limits.stream().mapToLong(Delivery::batchBytes).reduce(MAX_PAGE_BYTES, Math::min));
  }

  /** A page with no rows, at a version below every change that no later read of any table shows. */
  public RowPage now() {
    return tables.stream().map(table -> table.lookUp(List.of()).page()).toList().get(0);
  }

  /** The change as the sink gets it. */
  public Shaped shape(OpenCopy copy, Change change) {
    return pipeline.shape(change).then(copy.view()::shape);
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
