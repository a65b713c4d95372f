package io.cdcsink.internal.softdelete;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Replacement;
import io.cdcsink.sink.Sink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A copy as the operators' tools see it: a scan leaves out the soft-deleted rows, and removing a
 * row deletes it softly. So no tool needs to know which tables keep their deleted rows.
 */
final class SoftDeleteCopy implements Copy {
  private static final int ROWS_PER_READ = 1_000;

  private final Sink sink;
  private final Copy copy;
  private final SoftDeletes softDeletes;

  /** By target, as {@link #read} has named them. */
  private final Map<String, Set<Table>> softTables;

  /** A scanned row, found again by its key. */
  private record Located(Table table, Key key, boolean isDeleted) {}

  SoftDeleteCopy(
      Sink sink, Copy copy, SoftDeletes softDeletes, Map<String, Set<Table>> softTables) {
    this.softTables = softTables;
    this.sink = sink;
    this.copy = copy;
    this.softDeletes = softDeletes;
  }

  /** A soft delete agrees with a row that was deleted at any time. */
  @Override
  public Mono<List<Found>> read(Batch batch) {
    List<Change> changes = batch.changes();
    List<Change> asked =
        changes.stream().map(one -> one.isSoftDelete() ? softDeletes.probe(one) : one).toList();
    return copy.read(new Batch(asked))
        .map(
            found ->
                IntStream.range(0, found.size())
                    .mapToObj(i -> answer(changes.get(i), found.get(i)))
                    .toList());
  }

  private Found answer(Change change, Found found) {
    softDeletes.requireProbes(copy, change.table());
    String column = softDeletes.columnOf(change.table());
    if (column != null && found.target() != null) {
      softTables
          .computeIfAbsent(found.target(), first -> ConcurrentHashMap.newKeySet())
          .add(change.table());
    }
    if (column == null || !change.isSoftDelete()) {
      return found;
    }
    boolean isLive = found.id() != null && !softDeletes.isDeleted(change.table(), found);
    return new Found(
        found.target(),
        found.id(),
        isLive ? List.of(column) : List.of(),
        found.guard(),
        found.floor(),
        found.canonicalKey());
  }

  @Override
  public Flux<Entry> scan(String target, Set<Table> tables) {
    return scanAll(List.of(target), tables).map(Map.Entry::getValue);
  }

  @Override
  public Flux<Map.Entry<String, Entry>> scanAll(List<String> targets, Set<Table> tables) {
    return copy.scanAll(targets, tables).buffer(ROWS_PER_READ).concatMap(this::withoutDeleted, 1);
  }

  private Flux<Map.Entry<String, Entry>> withoutDeleted(List<Map.Entry<String, Entry>> page) {
    Map<String, List<Entry>> byTarget = new HashMap<>();
    page.forEach(
        row ->
            byTarget.computeIfAbsent(row.getKey(), first -> new ArrayList<>()).add(row.getValue()));
    return Flux.fromIterable(byTarget.entrySet())
        .concatMap(
            rows ->
                liveRows(rows.getKey(), rows.getValue()).map(row -> Map.entry(rows.getKey(), row)));
  }

  /** A row whose key cannot be told may be a deleted one, so it is left unjudged. */
  private Flux<Entry> liveRows(String target, List<Entry> rows) {
    if (!softTables.containsKey(target)) {
      return Flux.fromIterable(rows);
    }
    return locate(target, rows)
        .flatMapIterable(
            located ->
                rows.stream()
                    .filter(row -> !located.containsKey(row.id()) || isLive(located.get(row.id())))
                    .map(
                        row ->
                            located.containsKey(row.id())
                                ? row
                                : new Entry(row.id(), row.revision(), true, row.guard()))
                    .toList());
  }

  private static boolean isLive(@Nullable Located row) {
    return row != null && !row.isDeleted;
  }

  /** By each row's id. A key counts only if it leads back to its row. */
  private Mono<Map<String, Located>> locate(String target, List<Entry> rows) {
    Map<String, Located> located = new ConcurrentHashMap<>();
    return Flux.fromIterable(requireNonNull(softTables.get(target)))
        .concatMap(
            table -> {
              List<Entry> left =
                  rows.stream().filter(row -> !located.containsKey(row.id())).toList();
              return left.isEmpty()
                  ? Mono.empty()
                  : copy.keysOf(target, table, left).flatMap(keys -> locate(table, keys, located));
            })
        .then(Mono.just(located));
  }

  private Mono<?> locate(Table table, List<Key> keys, Map<String, Located> located) {
    List<Change> probes =
        keys.stream()
            .map(
                key ->
                    Change.builder(table, Operation.DELETE, Version.of("probe", 0))
                        .key(key)
                        .build())
            .map(softDeletes::probe)
            .toList();
    return Mono.defer(() -> probes.isEmpty() ? Mono.empty() : copy.read(new Batch(probes)))
        .doOnNext(
            answers -> {
              for (int i = 0; i < answers.size(); i++) {
                Found found = answers.get(i);
                if (found.id() != null) {
                  located.put(
                      found.id(),
                      new Located(table, keys.get(i), softDeletes.isDeleted(table, found)));
                }
              }
            })
        .onErrorComplete(
            keyDoesNotFit ->
                keyDoesNotFit instanceof BadChangeException
                    || keyDoesNotFit instanceof SetupException);
  }

  /** A row with no guard is another program's, and has no source time to be deleted at. */
  @Override
  public Mono<Void> remove(String target, List<Entry> entries) {
    if (!softTables.containsKey(target)) {
      return copy.remove(target, entries);
    }
    List<Entry> ours = entries.stream().filter(row -> row.guard() != null).toList();
    List<Entry> theirs = entries.stream().filter(row -> row.guard() == null).toList();
    return locate(target, ours)
        .map(
            located ->
                ours.stream()
                    .filter(row -> isLive(located.get(row.id())))
                    .map(
                        row ->
                            softDelete(
                                requireNonNull(located.get(row.id())), requireNonNull(row.guard())))
                    .toList())
        .flatMap(deletes -> deletes.isEmpty() ? Mono.empty() : sink.write(new Batch(deletes)))
        .then(Mono.defer(() -> theirs.isEmpty() ? Mono.empty() : copy.remove(target, theirs)));
  }

  private Change softDelete(Located row, Guard tombstone) {
    return softDeletes.apply(
        Change.builder(row.table, Operation.DELETE, tombstone.version())
            .key(row.key)
            .sourceTime(requireNonNullElseGet(tombstone.sourceTime(), Instant::now))
            .build());
  }

  @Override
  public Mono<List<Key>> keysOf(String target, Table table, List<Entry> entries) {
    return copy.keysOf(target, table, entries);
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    return copy.clearGuards(table);
  }

  @Override
  public Replacement replacement(String template) {
    throw new SetupException(
        "Sink %s keeps soft-deleted rows, which a new target would lack. Fill it in place: %s"
            .formatted(sink.name(), RefillAdvice.backfill(List.of(sink.name()))));
  }

  @Override
  public boolean comparesColumns(Table table) {
    return copy.comparesColumns(table);
  }

  @Override
  public boolean expires() {
    return copy.expires();
  }
}
