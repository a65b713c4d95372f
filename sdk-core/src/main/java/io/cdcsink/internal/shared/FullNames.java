package io.cdcsink.internal.shared;

import io.cdcsink.change.Table;
import java.util.List;

/**
 * Decides whether two names mean the same table. A trimmed envelope gives only the end of a table's
 * full name, so two names agree when one ends with the other. Redis stores a digest of each part
 * instead of the name, last part first, so there the same rule reads "starts with".
 */
public final class FullNames {
  private FullNames() {}

  /** Also false if the names read alike, but a part that both tables have differs. */
  public static boolean same(Table one, Table other) {
    return same(one.toString(), other.toString())
        && agree(one.origin(), other.origin())
        && agree(one.database(), other.database())
        && agree(one.schema(), other.schema())
        && agree(one.name(), other.name());
  }

  /** For names as {@link Table#toString()} gives them, and as destinations store them. */
  public static boolean same(String one, String other) {
    return endsWith(one, other) || endsWith(other, one);
  }

  /** Whether {@code ending} is the last parts of a dotted name, or all of them. */
  public static boolean endsWith(String name, String ending) {
    int start = name.length() - ending.length();
    return name.endsWith(ending) && (start == 0 || name.charAt(start - 1) == '.');
  }

  private static boolean agree(String part, String other) {
    return part.isEmpty() || other.isEmpty() || part.equals(other);
  }

  /** A table's stored form: its origin, database, schema and name. */
  public static List<String> parts(Table table) {
    return List.of(table.origin(), table.database(), table.schema(), table.name());
  }

  /** The table for a list that {@link #parts} gave. */
  public static Table fromParts(List<String> parts) {
    return new Table(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }
}
