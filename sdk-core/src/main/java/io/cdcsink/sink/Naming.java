package io.cdcsink.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Described;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.internal.shared.PerTable;
import io.cdcsink.internal.shared.Template;
import java.util.Map;

/**
 * Names something in a destination, such as an index, an id or a cache key, from a change's table
 * and key alone. A name that depended on other columns would strand the old copy when they change.
 */
@FunctionalInterface
public interface Naming extends Described {

  /** The same name every time. It is called from several threads, and must not block. */
  String name(Table table, Key key);

  /**
   * By default, the name that this naming gives a row whose id is "{id}", if there is such a name.
   */
  @Override
  default String describe(Table table) {
    try {
      return requireNonNull(name(table, Key.ofText("{id}")));
    } catch (RuntimeException needsARealKey) {
      return UNKNOWN;
    }
  }

  /**
   * Fills in {origin}, {database}, {schema}, {table}, {id} (the whole key) and {key.COLUMN}. Write
   * {{ and }} for a brace.
   *
   * @throws IllegalArgumentException if the template holds anything else in braces
   */
  static Naming template(String template) {
    Template parsed = Template.of(template);
    return new Naming() {
      @Override
      public String name(Table table, Key key) {
        return parsed.fill(table, key, Row.empty());
      }

      @Override
      public String describe(Table table) {
        return parsed.describe(table);
      }
    };
  }

  /** This naming, except for the tables in {@code exceptions}, by "name" or "schema.name". */
  default Naming except(Map<String, Naming> exceptions) {
    Map<String, Naming> copy = Map.copyOf(exceptions);
    var byTable = new PerTable<>(table -> requireNonNullElse(table.findIn(copy), this));
    return copy.isEmpty()
        ? this
        : new Naming() {
          @Override
          public String name(Table table, Key key) {
            return byTable.get(table).name(table, key);
          }

          @Override
          public String describe(Table table) {
            return byTable.get(table).describe(table);
          }
        };
  }
}
