package io.cdcsink.source.database;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import java.util.Collection;
import java.util.List;

/**
 * A connection to a {@link SourceDatabase}. Every method may block, and fails with a {@link
 * io.cdcsink.failure.CdcException}. For one thread at a time, together with its readers.
 */
public interface DatabaseSession extends AutoCloseable {
  /** Every table that can be read, whether or not the stream carries it, with no origin. */
  List<Table> tables();

  /** Whether the settings are the stream's own, so that its records have nothing to add. */
  boolean definesStream();

  /**
   * The tables that the stream is known to carry with no look at its records, as it names them.
   *
   * @param checkpoints the pipeline's, if it has any
   */
  List<Table> streamedTables(Collection<Checkpoint> checkpoints);

  /** Like {@link #streamedTables}, with those that the source's next run will add to the stream. */
  default List<Table> plannedTables(Collection<Checkpoint> checkpoints) {
    return streamedTables(checkpoints);
  }

  /** Prepares to read a table. Refuses one whose rows could differ in form from the stream's. */
  TableReader open(StreamedTable table);

  @Override
  void close();
}
