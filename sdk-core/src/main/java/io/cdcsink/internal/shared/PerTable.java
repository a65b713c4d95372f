package io.cdcsink.internal.shared;

import io.cdcsink.change.Table;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Caches a value that is worked out from a table. Thread-safe. */
public final class PerTable<T> {
  private final Cache<Table, Entry<T>> known = new Cache<>();
  private final Function<Table, Entry<T>> compute;
  private @Nullable Entry<T> last; // immutable, so a race only costs a look-up

  private record Entry<T>(Table table, T value) {}

  /** The function can be called more than once for a table. */
  public PerTable(Function<Table, T> compute) {
    this.compute = table -> new Entry<>(table, compute.apply(table));
  }

  /** The function's value for the table. */
  public T get(Table table) {
    Entry<T> entry = last;
    if (entry == null || !entry.table.equals(table)) {
      entry = known.get(table, compute);
      last = entry;
    }
    return entry.value;
  }
}
