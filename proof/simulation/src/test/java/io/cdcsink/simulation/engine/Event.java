package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import java.util.Map;

/**
 * A change as the source database made it.
 *
 * @param key "table/id", or the table alone for a truncate
 * @param row the whole row after it; null if there is none
 */
record Event(
    int version,
    String key,
    int partition,
    Change change,
    Map<String, Object> row,
    Trouble inCopy,
    Trouble inJournal) {

  /** How a sink takes a change. */
  enum Trouble {
    NONE,
    /** Refused twice, then taken. */
    FLAKY,
    /** Always told to come back later. */
    STUBBORN,
    POISON,
    /** The sink's mapping throws; the pipeline's, if it is so for both sinks. */
    UNMAPPABLE;

    boolean isForGood() {
      return this != NONE && this != FLAKY;
    }
  }

  String table() {
    return change.table().name();
  }

  boolean isTruncate() {
    return change.operation() == Operation.TRUNCATE;
  }

  @Override
  public String toString() {
    return key + "@" + version + (change.isPartial() ? "p" : row == null ? "x" : "");
  }
}
