package io.cdcsink.internal.names;

import io.cdcsink.change.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A filter or mapping that can say which tables and columns it names. */
public interface UsesNames {

  /**
   * Names that belong together, as the user wrote them.
   *
   * @param tables empty if it applies to every table
   * @param place the file and line that name the tables; empty if unknown
   */
  record Use(List<String> tables, @Nullable ColumnNames columns, String place) {
    public Use(List<String> tables, @Nullable ColumnNames columns) {
      this(tables, columns, "");
    }

    public boolean appliesTo(Table table) {
      return tables.isEmpty() || tables.stream().map(Spelling::bare).anyMatch(table::isCalled);
    }

    /** Whether the setting redacts or drops columns. */
    public boolean hides() {
      return columns != null && columns.setting().hides();
    }
  }

  List<Use> uses();

  /** Empty for a user's own function. */
  static List<Use> usesOf(Object filterOrMapping) {
    return filterOrMapping instanceof UsesNames naming ? naming.uses() : List.of();
  }
}
