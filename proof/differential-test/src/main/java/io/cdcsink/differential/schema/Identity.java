package io.cdcsink.differential.schema;

/** What the log says of the row that an update or a delete changed. */
public enum Identity {
  /** The database's default. */
  DEFAULT,
  /** The whole old row. */
  FULL,
  /** The columns of a unique index, which are the key's. */
  INDEX,
  /** Nothing, so the table takes only inserts and truncates. */
  NOTHING,
  /** The whole old row of a table with no primary key. The pipeline is told the key. */
  KEYLESS;

  public boolean logsWholeRows() {
    return this == FULL || this == KEYLESS;
  }
}
