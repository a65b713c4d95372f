package io.cdcsink.documents;

import io.cdcsink.documents.internal.definition.Shape;
import java.util.List;

/**
 * One kind of document: each row of a root table, with the rows that are joined to it. Sinks see a
 * table of the document's name, with the root's key. Immutable: each method returns a copy.
 */
public final class Document {
  final Shape shape;

  private Document(Shape shape) {
    this.shape = shape;
  }

  /**
   * A document with all of its root's columns, and nothing joined so far.
   *
   * @param root "orders" or "public.orders"
   */
  public static Document of(String name, String root) {
    return new Document(Shape.of(root, false).named(name));
  }

  /** Keeps only these of the root's columns. Default: all. */
  public Document columns(String... names) {
    return new Document(shape.withColumns(List.of(names), ""));
  }

  /** Adds a field, which replaces a column of the same name. */
  public Document with(String field, Join join) {
    return new Document(shape.with(join.shape.named(field)));
  }
}
