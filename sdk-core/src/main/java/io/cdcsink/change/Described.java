package io.cdcsink.change;

/**
 * A filter, mapping or other function that can say what it does. A pipeline stops when that differs
 * from what its copies were filled with. Of any other function, it only notices that one has come
 * or gone.
 */
public interface Described {
  /** Stands for a function that cannot say. */
  String UNKNOWN = "a function";

  /**
   * What the function does to this table's changes, as text that differs only when the result can.
   * Leave secrets out. A filter says "true" if it keeps all the table's rows, and "false" if none.
   */
  String describe(Table table);

  /** The function's description, or a fixed text if it has none. */
  static String of(Object function, Table table) {
    return function instanceof Described described ? described.describe(table) : UNKNOWN;
  }
}
