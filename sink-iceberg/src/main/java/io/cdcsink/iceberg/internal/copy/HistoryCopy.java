package io.cdcsink.iceberg.internal.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.iceberg.internal.column.Cells;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Targets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A history's current rows. Removing one appends a delete, since no row is ever taken out. */
public final class HistoryCopy implements Copy {
  private static final int BUCKETS_PER_READ = 2_048;

  private final Access access;
  private final Targets targets;
  private final Sink sink;
  private final Map<String, Table> sources = new ConcurrentHashMap<>();

  /** Runs work on the open sink's indexes, on one thread that may block. */
  public interface Access {
    <T> Mono<T> call(Function<HistoryIndexes, T> work);
  }

  public HistoryCopy(Access access, Targets targets, Sink sink) {
    this.access = access;
    this.targets = targets;
    this.sink = sink;
  }

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return access.call(
        indexes -> {
          Map<String, KeyIndex> current = new HashMap<>();
          var cells = new Cells();
          List<Found> found = new ArrayList<>();
          for (Change change : batch.changes()) {
            String target = targets.only(change.table());
            sources.put(target, change.table());
            found.add(
                find(change, target, current.computeIfAbsent(target, indexes::current), cells));
          }
          return found;
        });
  }

  private static Found find(Change change, String target, KeyIndex index, Cells cells) {
    CurrentRow row = index.rowOf(change.key().id());
    CurrentRow.Entry last = row.last();
    CurrentRow.Entry truncate = index.lastTruncate();
    return new Found(
        target,
        row.exists() ? target + "/" + change.key().id() : null,
        row.exists() && change.operation().isUpsert() ? differing(change, row, cells) : List.of(),
        last == null ? null : last.guard(),
        truncate == null ? null : truncate.guard());
  }

  private static List<String> differing(Change change, CurrentRow row, Cells cells) {
    Map<String, Long> expected = Digest.ofColumns(change, cells);
    Map<String, Long> stored = row.hashes();
    Set<String> columns = new LinkedHashSet<>(change.row().columns());
    if (!change.isPartial()) {
      columns.addAll(stored.keySet());
    }
    return columns.stream()
        .filter(column -> !Objects.equals(expected.get(column), stored.get(column)))
        .toList();
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return access
        .call(indexes -> indexes.current(target).bucketCount())
        .flatMapMany(buckets -> Flux.range(0, buckets / BUCKETS_PER_READ + 1))
        .concatMap(part -> access.call(indexes -> entries(target, indexes.known(target), part)), 1)
        .concatMapIterable(entries -> entries, 1);
  }

  private static List<Entry> entries(String target, KeyIndex index, int part) {
    List<Entry> entries = new ArrayList<>();
    int end = Math.min(index.bucketCount(), (part + 1) * BUCKETS_PER_READ);
    for (int bucket = part * BUCKETS_PER_READ; bucket < end; bucket++) {
      index
          .rowsIn(bucket)
          .forEach(
              (key, row) -> {
                if (row.exists()) {
                  entries.add(
                      new Entry(
                          target + "/" + key,
                          revisionOf(row),
                          false,
                          requireNonNull(row.last()).guard()));
                }
              });
    }
    return entries;
  }

  private static String revisionOf(CurrentRow row) {
    CurrentRow.Entry last = requireNonNull(row.last());
    return last.version() + "/" + last.sequence();
  }

  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    return access
        .call(indexes -> deletesOf(target, indexes.current(target), entries))
        .flatMap(deletes -> sink.write(new Batch(deletes)))
        .then();
  }

  /** Each has its tombstone's version or its row's, so it hides that row and no later change. */
  private List<Change> deletesOf(String target, KeyIndex index, List<Entry> entries) {
    List<Change> deletes = new ArrayList<>();
    for (Entry entry : entries) {
      String key = entry.id().substring(target.length() + 1);
      CurrentRow row = index.rowOf(key);
      if (row.exists() && revisionOf(row).equals(entry.revision())) {
        Guard guard = requireNonNullElse(entry.guard(), requireNonNull(row.last()).guard());
        deletes.add(
            Change.builder(requireNonNull(sources.get(target)), Operation.DELETE, guard.version())
                .key(Key.ofText(key))
                .sourceTime(guard.sourceTime())
                .build());
      }
    }
    return deletes;
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return Mono.error(
        new SetupException(
            "a history has no guards to clear. To let lower versions win, declare a new epoch (newEpochAt, or epochs in YAML)."));
  }
}
