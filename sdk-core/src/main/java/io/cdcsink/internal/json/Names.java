package io.cdcsink.internal.json;

import java.util.AbstractList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.RandomAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An object's names, in their order. The records of a table share one instance, so work that
 * depends only on the names can be skipped while the instance stays the same. Thread-safe.
 */
public final class Names extends AbstractList<String> implements RandomAccess {
  static final Names NONE = new Names(List.of());

  private final String[] names;

  // A chained hash table of indexes plus one. The JIT copies find() into each of its dozens of
  // callers, and with a HashMap that was most of the code that a cold start had to compile.
  private final int[] buckets;
  private final int[] next;

  private volatile @Nullable Set<String> distinct;

  Names(List<String> names) {
    this.names = names.toArray(new String[0]);
    buckets = new int[Integer.highestOneBit(4 * names.size() + 1)];
    next = new int[names.size()];
    for (int i = 0; i < next.length; i++) {
      int bucket = this.names[i].hashCode() & (buckets.length - 1);
      next[i] = buckets[bucket];
      buckets[bucket] = i + 1;
    }
  }

  @Override
  public String get(int index) {
    return names[index];
  }

  @Override
  public int size() {
    return names.length;
  }

  /** In the order in which each first appears. */
  public Set<String> distinct() {
    Set<String> known = distinct;
    if (known == null) {
      known = Collections.unmodifiableSet(new LinkedHashSet<>(this));
      distinct = known;
    }
    return known;
  }

  /** The index of the last member with this name, or -1. */
  int find(String name) {
    int index = buckets[name.hashCode() & (buckets.length - 1)] - 1;
    while (index >= 0 && !name.equals(names[index])) {
      index = next[index] - 1;
    }
    return index;
  }
}
