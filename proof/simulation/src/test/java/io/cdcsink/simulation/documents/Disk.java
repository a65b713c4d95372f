package io.cdcsink.simulation.documents;

import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.documents.internal.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** The entries of a state, which can be backed up, restored and lost while no instance runs. */
final class Disk {
  private TreeMap<String, byte[]> entries = new TreeMap<>();
  private TreeMap<String, byte[]> backup = new TreeMap<>();

  /** A transaction that was under way does not reach the disk that replaces its own. */
  private int incarnation;

  void backUp() {
    backup = new TreeMap<>(entries);
  }

  void restore() {
    entries = new TreeMap<>(backup);
    incarnation++;
  }

  void lose() {
    entries = new TreeMap<>();
    incarnation++;
  }

  Store storeOf(Pod pod, boolean isShared) {
    int own = incarnation;
    return new Store() {
      @Override
      public Mono<Void> open() {
        return Mono.empty();
      }

      @Override
      public <T> Mono<T> transact(Function<Transaction, T> work) {
        return pod.call(() -> own == incarnation ? commit(work) : null);
      }

      @Override
      public boolean isShared() {
        return isShared;
      }

      @Override
      public Mono<Void> close() {
        return Mono.empty();
      }

      @Override
      public String toString() {
        return "the state";
      }
    };
  }

  private <T> T commit(Function<Transaction, T> work) {
    Map<String, byte[]> undo = new HashMap<>();
    try {
      return work.apply(new Work(undo));
    } catch (RuntimeException e) {
      undo.forEach((key, value) -> entries.compute(key, (same, now) -> value));
      throw e;
    }
  }

  private final class Work implements Transaction {
    private static final int VALUES_AT_ONCE = 3;

    private final Map<String, byte[]> undo;

    Work(Map<String, byte[]> undo) {
      this.undo = undo;
    }

    @Override
    public List<byte[]> get(List<String> keys) {
      return keys.stream().limit(VALUES_AT_ONCE).map(entries::get).toList();
    }

    @Override
    public List<List<String>> keys(List<Range> ranges, int limit) {
      List<List<String>> found = new ArrayList<>();
      int left = limit;
      for (Range range : ranges) {
        List<String> keys = new ArrayList<>();
        for (var next = entries.subMap(range.from(), range.to()).keySet().iterator();
            left > 0 && next.hasNext();
            left--) {
          keys.add(next.next());
        }
        found.add(keys);
      }
      return found;
    }

    @Override
    public long count(List<Range> ranges, int limit) {
      return keys(ranges, limit).stream().mapToInt(List::size).sum();
    }

    @Override
    public void write(SortedMap<String, byte[]> writes) {
      writes.forEach(
          (key, value) -> {
            byte[] old = value == null ? entries.remove(key) : entries.put(key, value);
            if (!undo.containsKey(key)) {
              undo.put(key, old);
            }
          });
    }
  }
}
