package io.cdcsink.internal.shared;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Orders tables so that foreign keys let their rows in. A cycle is cut where it is first met. */
public final class ParentsFirst {
  private ParentsFirst() {}

  /** The tables of the map, each after those of its parents that the map has. */
  public static <K, T> List<T> sort(Map<K, T> tables, Function<T, Collection<K>> parentsOf) {
    Map<K, T> left = new HashMap<>(tables);
    List<T> sorted = new ArrayList<>();
    tables.keySet().forEach(id -> add(id, left, parentsOf, sorted));
    return sorted;
  }

  private static <K, T> void add(
      K id, Map<K, T> left, Function<T, Collection<K>> parentsOf, List<T> sorted) {
    T table = left.remove(id);
    if (table != null) {
      parentsOf.apply(table).forEach(parent -> add(parent, left, parentsOf, sorted));
      sorted.add(table);
    }
  }
}
