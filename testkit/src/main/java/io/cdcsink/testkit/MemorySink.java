package io.cdcsink.testkit;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** A guarded copy in memory, which can be made to fail. Thread-safe. */
public final class MemorySink implements Sink {
  private final String name;
  private final Map<Table, Map<String, Guard>> guards = new HashMap<>();
  private final Map<Table, Map<String, Row>> rows = new HashMap<>();
  private final Map<Table, Guard> truncates = new HashMap<>();
  private final List<Batch> batches = new ArrayList<>();
  private volatile Function<Change, @Nullable CdcException> failure = change -> null;

  private MemorySink(String name) {
    this.name = name;
  }

  /** A sink named "memory". */
  public static MemorySink create() {
    return named("memory");
  }

  /** A sink with this name, for a pipeline that has several. */
  public static MemorySink named(String name) {
    return new MemorySink(name);
  }

  /** Fails each change for which {@code failure} gives an exception, until it is replaced. */
  public MemorySink failing(Function<Change, @Nullable CdcException> failure) {
    this.failure = failure;
    return this;
  }

  /** The rows of a table, given as "orders" or "public.orders", by their keys' ids. */
  public synchronized Map<String, Row> rows(String table) {
    Map<String, Row> found = new TreeMap<>();
    rows.forEach((candidate, byId) -> found.putAll(candidate.isCalled(table) ? byId : Map.of()));
    return found;
  }

  /** Removes every row and keeps the guards, as someone emptying the copy by hand would. */
  public synchronized void removeRows() {
    rows.clear();
  }

  /** Every batch that the sink was sent, failed ones too. */
  public synchronized List<Batch> batches() {
    return List.copyOf(batches);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.fromSupplier(() -> apply(batch));
  }

  private synchronized List<Outcome> apply(Batch batch) {
    batches.add(batch);
    return batch.changes().stream().map(this::apply).toList();
  }

  private Outcome apply(Change change) {
    CdcException failed = failure.apply(change);
    if (failed != null) {
      return Outcome.failed(failed);
    }
    String id = change.key().id();
    Map<String, Row> table = rows.computeIfAbsent(change.table(), t -> new HashMap<>());
    Map<String, Guard> tableGuards = guards.computeIfAbsent(change.table(), t -> new HashMap<>());
    Guard guard = tableGuards.getOrDefault(id, truncates.get(change.table()));
    if (guard != null && guard.refuses(change)) {
      return Outcome.stale(guard);
    }
    Row stored = table.get(id);
    if (change.isPartial() && stored == null) {
      return Outcome.failed(new MissingRowException());
    }
    if (change.after() == null) {
      table.remove(id);
    } else {
      table.put(
          id, change.isPartial() ? change.row().mergedOver(requireNonNull(stored)) : change.row());
    }
    tableGuards.put(id, guard == null ? Guard.of(change) : guard.after(change));
    return Outcome.applied();
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return Mono.fromRunnable(() -> removeOlderThan(truncate));
  }

  private synchronized void removeOlderThan(Change truncate) {
    truncates.merge(
        truncate.table(), Guard.of(truncate), (old, next) -> old.refuses(truncate) ? old : next);
    Map<String, Guard> tableGuards = guards.computeIfAbsent(truncate.table(), t -> new HashMap<>());
    tableGuards.values().removeIf(guard -> !guard.refuses(truncate));
    rows.computeIfAbsent(truncate.table(), t -> new HashMap<>())
        .keySet()
        .retainAll(tableGuards.keySet());
  }
}
