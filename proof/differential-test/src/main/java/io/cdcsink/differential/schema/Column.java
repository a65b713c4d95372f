package io.cdcsink.differential.schema;

import java.util.List;

/**
 * A column of a source table.
 *
 * @param defaultValue SQL; empty if it has none
 * @param large whether some of its values are stored apart from their rows
 */
public record Column(
    String name, SqlType type, boolean nullable, String defaultValue, boolean large) {
  /** Each table has it and each write changes it, so no older row can pass for the current one. */
  public static final Column REVISION =
      required("revision", new SqlType("integer", Kind.INTEGER, "", "integer", List.of("0"), null));

  /**
   * Documents join rows by it. Its few values make many rows match, and migrations leave it alone.
   */
  public static final Column LINK =
      optional(
          "link",
          new SqlType("integer", Kind.INTEGER, "", "integer", List.of("1", "2", "3"), null));

  static Column required(String name, SqlType type) {
    return new Column(name, type, false, "", false);
  }

  public static Column optional(String name, SqlType type) {
    return new Column(name, type, true, "", false);
  }

  /** A value for it, as SQL. */
  public String value(Chance chance) {
    if (nullable && chance.percent(15)) {
      return "NULL";
    }
    return large && chance.percent(50) ? type.largeValue(chance) : type.smallValue(chance);
  }

  public Column named(String newName) {
    return new Column(newName, type, nullable, defaultValue, large);
  }

  public Column typed(SqlType newType) {
    return new Column(name, newType, nullable, defaultValue, large);
  }
}
