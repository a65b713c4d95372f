package io.cdcsink.internal.json;

import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** An object's names, in their order. The records of a table share them. Thread-safe. */
public final class Names extends AbstractList<String> implements RandomAccess {
  static final Names NONE = new Names(List.of());

  private final String[] names;
  private volatile @Nullable Map<String, Integer> indexes;

  Names(List<String> names) {
    this.names = names.toArray(String[]::new);
  }

  @Override
  public String get(int index) {
    return names[index];
  }

  @Override
  public int size() {
    return names.length;
  }

  public boolean hasRepeats() {
    return indexes().size() < names.length;
  }

  /** The index of the last member with this name, or -1. */
  int find(String name) {
    Integer index = indexes().get(name);
    return index == null ? -1 : index;
  }

  private Map<String, Integer> indexes() {
    Map<String, Integer> known = indexes;
    return known != null ? known : index();
  }

  private Map<String, Integer> index() {
    Map<String, Integer> made = new HashMap<>();
    for (int i = 0; i < names.length; i++) {
      made.put(names[i], i);
    }
    indexes = made;
    return made;
  }
}
