package io.cdcsink.testkit.contract;

import io.cdcsink.change.Row;
import io.cdcsink.sink.Sink;
import java.util.Map;

/**
 * The tests that a sink which keeps a copy must pass. Each delivery is a new run of a new sink,
 * with no checkpoint and no dedupe, so only a guard in the destination can pass.
 */
public abstract class SinkContract extends RefillCases {
  /** A new sink with default targets, which shares no memory with earlier ones. */
  @Override
  protected abstract Sink newSink();

  /**
   * Gets the destination ready for a table, if it needs that. The columns are {@code id} (bigint,
   * the key), {@code name} and {@code body} (text), and {@code amount} (decimal).
   */
  @Override
  protected void createTable(String table) {}

  /** The table's rows by id, read through another client than the sink's. */
  @Override
  protected abstract Map<String, Row> readBack(String table);

  /** Removes the table's rows behind the sink's back, and leaves whatever else it keeps. */
  @Override
  protected abstract void emptyTable(String table);

  /**
   * Loses the table as an accident would, such as a deleted index or a flushed server. Only a sink
   * that has {@link Sink#marks()} is asked to notice. Default: {@link #emptyTable}.
   */
  @Override
  protected void loseTable(String table) {
    emptyTable(table);
  }
}
