package io.cdcsink.postgres;

/** What a {@link PostgresSink} does when a row has a column that its target lacks. */
public enum NewColumns {
  /** Stops the pipeline and names the column. The default. */
  STOP,
  /** Writes the rest of the row, with a warning. The column is written once the target has it. */
  IGNORE,
  /** Adds the column to the target. Its type must be in the stream's schemas or declared. */
  ADD
}
