package io.cdcsink.internal.shared;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A map of values that can be worked out again. It empties at 10,000 entries. Thread-safe. */
public final class Cache<K, V> {
  private static final int MAX_ENTRIES = 10_000;

  private final Map<K, V> entries = new ConcurrentHashMap<>();

  public @Nullable V get(K key) {
    return entries.get(key);
  }

  /** The function can be called more than once for a key. */
  public V get(K key, Function<K, V> compute) {
    V value = entries.get(key);
    if (value == null) {
      value = compute.apply(key);
      put(key, value);
    }
    return value;
  }

  public void put(K key, V value) {
    if (entries.size() >= MAX_ENTRIES) {
      entries.clear();
    }
    entries.put(key, value);
  }

  public void remove(K key) {
    entries.remove(key);
  }

  /** A live view. */
  public Set<K> keys() {
    return entries.keySet();
  }
}
