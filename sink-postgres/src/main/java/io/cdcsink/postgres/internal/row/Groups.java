package io.cdcsink.postgres.internal.row;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Groups a batch's items. Neighbours nearly always share a key, so most need no look-up. */
final class Groups {
  private Groups() {}

  /** In the order of first appearance. An item whose key is null is left out. */
  static <K, T> Map<K, List<T>> by(List<T> items, Function<T, @Nullable K> keys) {
    Map<K, List<T>> groups = new LinkedHashMap<>();
    K lastKey = null;
    List<T> group = new ArrayList<>();
    for (T item : items) {
      K key = keys.apply(item);
      if (key == null) {
        continue;
      }
      if (!Objects.equals(key, lastKey)) {
        lastKey = key;
        group = groups.computeIfAbsent(key, first -> new ArrayList<>());
      }
      group.add(item);
    }
    return groups;
  }
}
