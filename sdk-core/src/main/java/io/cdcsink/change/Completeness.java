package io.cdcsink.change;

/** How much of its row an upsert holds. */
public enum Completeness {
  /** Every column. */
  WHOLE,
  /** The row keeps its old values in the columns that the change lacks, so the row must exist. */
  PARTIAL,
  /**
   * Partial, yet the whole row if there is none to merge into, as a ScyllaDB insert is. A sink that
   * answers with a {@link io.cdcsink.failure.MissingRowException} is sent it again as a whole row.
   */
  PARTIAL_OR_NEW,
  /**
   * Partial, and made from a delete: it sets only the time of that delete, for a sink that keeps
   * deleted rows. It needs no row to merge into.
   */
  SOFT_DELETE
}
