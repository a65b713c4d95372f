package io.cdcsink.internal.database;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Schema;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.format.Format;
import io.cdcsink.internal.engine.intake.Declarations;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.source.Source;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.SourceDatabase;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a pipeline's stream, in its source database. Every method may block. For one thread
 * at a time, together with its tables.
 */
public final class SourceTables implements AutoCloseable {
  private final Source source;
  private final Format format;
  private final Plan.Declared declared;
  private final Collection<Checkpoint> checkpoints;
  private final DatabaseSession session;
  private @Nullable StreamSample sample;

  SourceTables(
      SourceDatabase database,
      Source source,
      Format format,
      Plan.Declared declared,
      Collection<Checkpoint> checkpoints) {
    this.source = source;
    this.format = format instanceof CheckedFormat checked ? checked.format() : format;
    this.declared = declared;
    this.checkpoints = checkpoints;
    session = database.connect();
  }

  /**
   * Connects to the pipeline's source database.
   *
   * @param checkpoints the pipeline's, which know of tables whose records have left the log
   * @throws SetupException if the pipeline has none
   */
  public static SourceTables open(Plan plan, Collection<Checkpoint> checkpoints) {
    SourceDatabase database = plan.database();
    if (database == null) {
      throw new SetupException(
          "The pipeline does not name its source database. Add sourceDatabase: {url: ...} to its"
              + " file, or call sourceDatabase() on its builder.");
    }
    return new SourceTables(database, plan.source(), plan.format(), plan.declared(), checkpoints);
  }

  /** The tables that the stream carries and the database still has, as the stream names them. */
  public List<Table> tables() {
    Set<Table> tables = new TreeSet<>(Comparator.comparing(Table::toString));
    tables.addAll(session.streamedTables(checkpoints));
    if (!session.definesStream()) {
      tables.addAll(sample().tablesAmong(session.tables()));
    }
    return List.copyOf(tables);
  }

  /**
   * The database's tables that have a topic, but of which neither the log nor a checkpoint shows a
   * row, by partition. {@link #tables()} lacks them, since the form of their rows is unknown.
   */
  public Map<String, Table> tablesWithEmptyTopics() {
    if (session.definesStream()) {
      return Map.of();
    }
    List<Table> known = tables();
    Map<String, Table> tables = sample().partitionsOf(session.tables());
    tables
        .values()
        .removeIf(stored -> known.stream().anyMatch(t -> StreamedTable.names(t, stored)));
    return tables;
  }

  /** Like {@link #tables()}, with those that embedded Debezium has yet to publish. */
  public List<Table> plannedTables() {
    return session.definesStream() ? session.plannedTables(checkpoints) : tables();
  }

  /** The tables that a user's name, such as "orders" or "public.orders", stands for. */
  public List<Table> called(String name) {
    List<Table> all = tables();
    List<Table> called = all.stream().filter(table -> table.isCalled(name)).toList();
    if (called.isEmpty()) {
      throw new SetupException(
          ("The stream shows no table %s that the source database has. It shows %s. If the connector"
                  + " reads that table, change one of its rows, or give the connector's properties"
                  + " under sourceDatabase.connector.")
              .formatted(name, all));
    }
    return called;
  }

  /** Prepares to read a table, which is named as the stream names it. */
  public SourceTable table(Table table) {
    return new SourceTable(table, this, new Declarations(declared));
  }

  /** {@code closely} has the reader go by the table's older records too. */
  TableReader reader(Table table, boolean closely) {
    return session.open(
        new StreamedTable(
            table,
            requireNonNullElse(table.findIn(declared.keys()), List.of()),
            requireNonNullElse(table.findIn(declared.types()), Schema.none()),
            session.definesStream() ? null : (closely ? takeSample(table) : sample()).of(table)));
  }

  /** The next reader goes by what the log shows then. */
  void forgetSample() {
    sample = null;
  }

  private StreamSample sample() {
    if (sample == null) {
      sample = takeSample(null);
    }
    return sample;
  }

  private StreamSample takeSample(@Nullable Table closely) {
    List<Instant> epochs = declared.epochs();
    Instant epoch = epochs.isEmpty() ? null : epochs.get(epochs.size() - 1);
    return StreamSample.take(source, format, checkpoints, epoch, closely);
  }

  @Override
  public void close() {
    session.close();
  }
}
