package io.cdcsink.documents.internal.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One place of a table in a document: the root, or a join. Immutable once its definition is. */
public final class Part {
  /** Tells the part from all others of the definition. */
  public final int number;

  /** The document's name for a root, and else the field's. */
  public final String name;

  public final String table;
  public final boolean many;
  public final @Nullable Part parent;

  /** The columns that the document shows; null for all. */
  public final @Nullable List<String> columns;

  final Shape shape;
  private final byte[] jsonName;
  final List<Part> fields = new ArrayList<>();
  private final @Nullable Index ownIndex;
  private final @Nullable Index parentIndex;

  /** Finds a table's rows by their values in some columns. */
  public record Index(int number, String table, List<String> columns) {}

  Part(
      int number,
      Shape shape,
      @Nullable Part parent,
      BiFunction<String, List<String>, Index> indexOf) {
    this.number = number;
    this.shape = shape;
    this.parent = parent;
    name = shape.name();
    jsonName = Json.of(name).text().getBytes(UTF_8);
    table = shape.tableName();
    many = shape.many();
    columns = shape.columns() == null ? null : shape.columns().bare();
    ownIndex = parent == null ? null : indexOf.apply(table, shape.ownColumns().bare());
    parentIndex = parent == null ? null : indexOf.apply(parent.table, shape.parentColumns().bare());
  }

  /** The name in quotes. The caller must not change the bytes. */
  public byte[] jsonName() {
    return jsonName;
  }

  public List<Part> fields() {
    return fields;
  }

  /** Over a join's columns in its own table. */
  public Index ownIndex() {
    return requireNonNull(ownIndex);
  }

  /** Over a join's columns in its parent's table. */
  public Index parentIndex() {
    return requireNonNull(parentIndex);
  }

  /** Such as "order_search.lines.product". */
  public String path() {
    return parent == null ? name : parent.path() + "." + name;
  }
}
