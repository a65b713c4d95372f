package io.cdcsink.postgres.internal.row;

import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.sink.Naming;

/** A column of a target that says which source table each row came from. */
public record SourceColumn(String name, Naming value) {
  /** The table's full name, without the parts that its stream lacks. */
  public static SourceColumn of(String name) {
    return new SourceColumn(
        Arguments.text("A source column", name), (table, key) -> table.toString());
  }

  public static SourceColumn of(String name, String template) {
    Naming value = Naming.template(template);
    try {
      var table = new Table("origin", "database", "schema", "table");
      if (value.name(table, Key.ofText("1")).equals(value.name(table, Key.ofText("2")))) {
        return new SourceColumn(Arguments.text("A source column", name), value);
      }
    } catch (BadChangeException needsKeyColumns) {
      // Refused below, as {id} is.
    }
    throw new IllegalArgumentException(
        "A source column's value can use only {origin}, {database}, {schema} and {table}");
  }

  public String valueFor(Table table) {
    return value.name(table, Key.none());
  }
}
