package io.cdcsink.change;

/** How much of its row an upsert holds. */
public enum Completeness {
  /** Every column. */
  WHOLE,
  /** The columns that it lacks keep the values that they had, so it needs a row to merge into. */
  PARTIAL,
  /**
   * Partial, yet the whole row if there is none to merge into, as a ScyllaDB insert is. A sink that
   * answers with a {@link io.cdcsink.failure.MissingRowException} is sent it again as a whole row.
   */
  PARTIAL_OR_NEW
}
