package io.cdcsink.internal.softdelete;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.internal.lookup.ForwardingSink;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes what {@link SoftDeletes} has shaped, where the stored row is missing or deleted. */
public final class SoftDeleteSink extends ForwardingSink {
  private final SoftDeletes softDeletes;
  private final Cache<Table, Boolean> checked = new Cache<>();

  /** Outlives each {@link #copy()}. Only the tools fill it, with the targets that they read. */
  private final Map<String, Set<Table>> softTables = new ConcurrentHashMap<>();

  public SoftDeleteSink(Sink sink, SoftDeletes softDeletes) {
    super(sink);
    this.softDeletes = softDeletes;
  }

  @Override
  public @Nullable Copy copy() {
    Copy copy = sink.copy();
    return copy == null ? null : new SoftDeleteCopy(sink, copy, softDeletes, softTables);
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    List<Change> changes = batch.changes();
    return checkColumns(changes)
        .then(Mono.defer(() -> findDeleted(changes)))
        .delayUntil(this::removeRowsThatWouldRevive)
        .flatMap(deleted -> writeUnlessDone(changes, deleted))
        .flatMap(outcomes -> finishDeletes(changes, outcomes));
  }

  private Mono<Void> checkColumns(List<Change> changes) {
    Map<Table, Change> unchecked = new HashMap<>();
    for (Change change : changes) {
      if (softDeletes.columnOf(change.table()) != null && checked.get(change.table()) == null) {
        unchecked.putIfAbsent(change.table(), change);
      }
    }
    return Flux.fromIterable(unchecked.values()).concatMap(this::checkTable).then();
  }

  private Mono<Void> checkTable(Change change) {
    Copy copy = sink.copy();
    if (copy != null) {
      softDeletes.requireProbes(copy, change.table());
    }
    return sink.checkSoftDelete(change, columnOf(change))
        .doOnSuccess(fits -> checked.put(change.table(), true));
  }

  /** Of the changes whose effect depends on it, those whose rows are soft-deleted now. */
  private Mono<Set<Change>> findDeleted(List<Change> changes) {
    List<Change> asked =
        changes.stream()
            .filter(
                change -> change.isSoftDelete() ? change.partition() == null : change.isPartial())
            .filter(change -> softDeletes.columnOf(change.table()) != null)
            .toList();
    Copy copy = asked.isEmpty() ? null : sink.copy();
    if (copy == null) {
      return Mono.just(Set.of());
    }
    return copy.read(new Batch(asked.stream().map(softDeletes::probe).toList()))
        .map(
            found ->
                IntStream.range(0, asked.size())
                    .filter(i -> softDeletes.isDeleted(asked.get(i).table(), found.get(i)))
                    .mapToObj(asked::get)
                    .collect(Collectors.toSet()));
  }

  /**
   * A partial change of a deleted key begins a new row, as after a change of key. Merged into the
   * deleted row, it would inherit that row's values. So that row goes first, under the same guard.
   */
  private Mono<Void> removeRowsThatWouldRevive(Set<Change> ofDeletedRows) {
    List<Change> removals =
        ofDeletedRows.stream()
            .filter(change -> !change.isSoftDelete())
            .map(SoftDeleteSink::removal)
            .toList();
    return removals.isEmpty()
        ? Mono.empty()
        : sink.write(new Batch(removals))
            .flatMapIterable(outcomes -> outcomes)
            .ofType(Outcome.Failed.class)
            .concatMap(failed -> Mono.error(failed.cause()))
            .then();
  }

  /** A tool's delete, which no partition holds, knows only that the row is gone, and not when. */
  private Mono<List<Outcome>> writeUnlessDone(List<Change> changes, Set<Change> ofDeletedRows) {
    Predicate<Change> isDone = change -> change.isSoftDelete() && ofDeletedRows.contains(change);
    List<Change> due = changes.stream().filter(isDone.negate()).toList();
    return (due.isEmpty() ? Mono.just(List.<Outcome>of()) : sink.write(new Batch(due)))
        .filter(outcomes -> outcomes.size() == due.size())
        .map(List::iterator)
        .map(
            outcomes ->
                changes.stream()
                    .map(change -> isDone.test(change) ? Outcome.applied() : outcomes.next())
                    .collect(Collectors.toCollection(ArrayList::new)));
  }

  /** A delete of a row that the copy never had leaves a tombstone, as any delete does. */
  private Mono<List<Outcome>> finishDeletes(List<Change> changes, List<Outcome> outcomes) {
    List<Integer> missing = new ArrayList<>();
    List<Change> removals = new ArrayList<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      if (change.isSoftDelete() && outcomes.get(i) instanceof Outcome.Failed failed) {
        if (failed.cause() instanceof MissingRowException) {
          missing.add(i);
          removals.add(change.toBuilder().operation(Operation.DELETE).build());
        } else if (failed.cause() instanceof BadChangeException bad) {
          String why =
              "softDelete cannot set column %s to a time: %s"
                  .formatted(columnOf(change), bad.getMessage());
          outcomes.set(i, Outcome.failed(new BadChangeException(why, bad.detail())));
        }
      }
    }
    return removals.isEmpty()
        ? Mono.just(outcomes)
        : sink.write(new Batch(removals))
            .filter(second -> second.size() == removals.size())
            .map(
                second -> {
                  IntStream.range(0, second.size())
                      .forEach(i -> outcomes.set(missing.get(i), second.get(i)));
                  return outcomes;
                });
  }

  private static Change removal(Change change) {
    return change.toBuilder().operation(Operation.DELETE).before(change.row()).build();
  }

  private String columnOf(Change change) {
    return requireNonNull(softDeletes.columnOf(change.table()));
  }
}
