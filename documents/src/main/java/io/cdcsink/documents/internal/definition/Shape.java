package io.cdcsink.documents.internal.definition;

import io.cdcsink.internal.names.Spelling;
import io.cdcsink.internal.shared.Arguments;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A document's root or one of its joins, as the user wrote it.
 *
 * @param name the document's, or the field's
 * @param columns null for all
 */
public record Shape(
    String name,
    Names table,
    boolean many,
    Names parentColumns,
    Names ownColumns,
    @Nullable Names columns,
    List<Shape> fields) {
  public static final int MAX_DEPTH = 8;

  /**
   * Names in a setting.
   *
   * @param written a name that ends in a question mark is not checked against the stream
   * @param place the setting's file and line; empty in Java
   */
  public record Names(List<String> written, String place) {
    static final Names NONE = new Names(List.of(), "");

    List<String> bare() {
      return written.stream().map(Spelling::bare).toList();
    }

    Names plus(String name, String newPlace) {
      return new Names(
          Stream.concat(written.stream(), Stream.of(Arguments.text("A column's name", name)))
              .toList(),
          place.isEmpty() ? newPlace : place);
    }
  }

  public static Shape of(String table, boolean many) {
    return of(table, "", many);
  }

  public static Shape of(String table, String place, boolean many) {
    var names = new Names(List.of(Arguments.text("A table's name", table)), place);
    return new Shape("", names, many, Names.NONE, Names.NONE, null, List.of());
  }

  public Shape named(String newName) {
    Arguments.text("The name of a document or a field", newName);
    return new Shape(newName, table, many, parentColumns, ownColumns, columns, fields);
  }

  public Shape on(String parentColumn, String ownColumn, String place) {
    return new Shape(
        name,
        table,
        many,
        parentColumns.plus(parentColumn, place),
        ownColumns.plus(ownColumn, place),
        columns,
        fields);
  }

  public Shape withColumns(List<String> kept, String place) {
    var names = new Names(kept.stream().distinct().toList(), place);
    return new Shape(name, table, many, parentColumns, ownColumns, names, fields);
  }

  public Shape with(Shape field) {
    if (field.ownColumns.written.isEmpty()) {
      throw new IllegalArgumentException(
          "field %s needs a join: a column of the parent, and the one of %s that matches it"
              .formatted(field.name, field.tableName()));
    } else if (fields.stream().anyMatch(other -> other.name.equals(field.name))) {
      throw new IllegalArgumentException("field " + field.name + " is given twice");
    } else if (field.depth() >= MAX_DEPTH) {
      throw tooDeep();
    }
    List<Shape> more = Stream.concat(fields.stream(), Stream.of(field)).toList();
    return new Shape(name, table, many, parentColumns, ownColumns, columns, more);
  }

  public static IllegalArgumentException tooDeep() {
    return new IllegalArgumentException("joins can be nested at most " + MAX_DEPTH + " deep");
  }

  String tableName() {
    return table.bare().get(0);
  }

  private int depth() {
    return fields.stream().mapToInt(field -> field.depth() + 1).max().orElse(0);
  }
}
