package io.cdcsink.operations.internal.scratch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Gathers items, and hands them on in batches of bounded size. Closing hands on the last. */
public final class Batches<T> implements AutoCloseable {
  private static final int MAX_ITEMS = 1_000;
  private static final long MAX_BYTES = 8 << 20;

  private final Consumer<List<T>> consumer;
  private List<T> items = new ArrayList<>();
  private long bytes;

  public Batches(Consumer<List<T>> consumer) {
    this.consumer = consumer;
  }

  public void add(T item, int itemBytes) {
    items.add(item);
    bytes += itemBytes;
    if (items.size() == MAX_ITEMS || bytes >= MAX_BYTES) {
      close();
    }
  }

  @Override
  public void close() {
    List<T> full = items;
    items = new ArrayList<>();
    bytes = 0;
    if (!full.isEmpty()) {
      consumer.accept(full);
    }
  }
}
