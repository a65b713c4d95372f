package io.cdcsink.documents;

import io.cdcsink.documents.internal.definition.Shape;
import java.util.List;

/**
 * A field of a {@link Document} that holds rows of another table. A null join value matches
 * nothing. Immutable: each method returns a copy.
 */
public final class Join {
  final Shape shape;

  private Join(Shape shape) {
    this.shape = shape;
  }

  /** An object, or null if no row matches. If several match, the document is a dead letter. */
  public static Join one(String table) {
    return new Join(Shape.of(table, false));
  }

  /** An array in the order of the rows' keys, which is empty if no row matches. */
  public static Join many(String table) {
    return new Join(Shape.of(table, true));
  }

  /** Matches a column of the parent with one of this table. Call it for each pair of columns. */
  public Join on(String parentColumn, String ownColumn) {
    return new Join(shape.on(parentColumn, ownColumn, ""));
  }

  /** Keeps only these columns. Default: all. */
  public Join columns(String... names) {
    return new Join(shape.withColumns(List.of(names), ""));
  }

  /** Adds a field to each joined row, which replaces a column of the same name. */
  public Join with(String field, Join join) {
    return new Join(shape.with(join.shape.named(field)));
  }
}
