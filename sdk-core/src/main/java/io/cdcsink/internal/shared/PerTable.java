package io.cdcsink.internal.shared;

import io.cdcsink.change.Table;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Remembers something worked out from a table, for up to 10,000 tables. Thread-safe. */
public final class PerTable<T> {
  private static final int MAX_TABLES = 10_000;

  private final Map<Table, T> known = new ConcurrentHashMap<>();
  private final Function<Table, T> compute;

  /** The function can be called more than once for a table. */
  public PerTable(Function<Table, T> compute) {
    this.compute = compute;
  }

  /** What the function gives for the table. */
  public T get(Table table) {
    T value = known.get(table);
    if (value == null) {
      if (known.size() >= MAX_TABLES) {
        known.clear();
      }
      value = compute.apply(table);
      known.put(table, value);
    }
    return value;
  }
}
