package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.postgres.internal.catalog.Column;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change, encoded for its target.
 *
 * @param carried the indexes of the columns that the change has, in its old row too
 * @param unknownColumns the row's columns that the target lacks
 * @param version as it is stored
 * @param sourceMicros the source time, as it is stored
 * @param spelling the key as the change has it; null if that is {@code guardKey}
 */
public record RowWrite(
    Change change,
    Shape shape,
    RowCells cells,
    BitSet carried,
    List<String> unknownColumns,
    String version,
    @Nullable String sourceMicros,
    String guardKey,
    @Nullable String spelling) {
  enum Action {
    DELETE,
    UPSERT,
    /** Sets some columns of a row that must exist. */
    MERGE,
    /**
     * The same for an insert, which is the second half of a change of key. A row under the old
     * spelling must not match, since changes to that row may still be on their way in another lane.
     */
    MERGE_INSERT;

    static Action of(Change change) {
      if (change.after() == null) {
        return DELETE;
      }
      if (!change.isPartial()) {
        return UPSERT;
      }
      return change.operation() == Operation.INSERT && change.completeness() == Completeness.PARTIAL
          ? MERGE_INSERT
          : MERGE;
    }
  }

  /**
   * The parts that all writes of one statement have in common.
   *
   * @param columns the indexes of the columns that are set to their cells, the key's among them
   * @param defaults the indexes of the columns that are set to their defaults
   */
  public record Shape(Target target, Action action, BitSet columns, BitSet defaults) {}

  /** Which guard a write goes through. */
  public record GuardId(int target, String key) {}

  /** This write under the key that stands for all of its key's spellings. */
  RowWrite guardedBy(String canonicalKey) {
    return canonicalKey.equals(guardKey)
        ? this
        : new RowWrite(
            change,
            shape,
            cells,
            carried,
            unknownColumns,
            version,
            sourceMicros,
            canonicalKey,
            guardKey);
  }

  public Target target() {
    return shape.target;
  }

  /** For a row that was decoded. A sliced row may have left the cell as bytes. */
  public @Nullable String textOf(Column column) {
    return cells.texts()[column.index()];
  }

  public boolean deletes() {
    return shape.action == Action.DELETE;
  }

  public GuardId guardId() {
    return new GuardId(shape.target.id(), guardKey);
  }

  @Override
  public String toString() {
    return change.toString(); // a key can be personal
  }
}
