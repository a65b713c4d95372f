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
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes what {@link SoftDeletes} has shaped, where the stored row is missing or deleted. */
public final class SoftDeleteSink extends ForwardingSink {
  private final SoftDeletes softDeletes;
  private final Cache<Table, Boolean> checked = new Cache<>();

  public SoftDeleteSink(Sink sink, SoftDeletes softDeletes) {
    super(sink);
    this.softDeletes = softDeletes;
  }

  /** The tables of a route's sink whose deletes are soft. */
  public static SoftDeletes of(Sink sink) {
    SoftDeleteSink own = find(sink, SoftDeleteSink.class);
    return own == null ? SoftDeletes.NONE : own.softDeletes;
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    List<Change> changes = batch.changes();
    return checkColumns(changes)
        .then(Mono.defer(() -> removeRowsThatWouldRevive(changes)))
        .then(Mono.defer(() -> sink.write(batch)))
        .filter(outcomes -> outcomes.size() == changes.size())
        .flatMap(outcomes -> finishDeletes(changes, new ArrayList<>(outcomes)));
  }

  private Mono<Void> checkColumns(List<Change> changes) {
    Map<Table, Change> unchecked = new HashMap<>();
    for (Change change : changes) {
      if (softDeletes.columnOf(change.table()) != null && checked.get(change.table()) == null) {
        unchecked.putIfAbsent(change.table(), change);
      }
    }
    return Flux.fromIterable(unchecked.values())
        .concatMap(
            change ->
                sink.checkSoftDelete(change, columnOf(change))
                    .doOnSuccess(fits -> checked.put(change.table(), true)))
        .then();
  }

  /**
   * A partial change of a deleted key begins a new row, as after a change of key. Merged into the
   * deleted row, it would inherit that row's values. So that row goes first, under the same guard.
   */
  private Mono<Void> removeRowsThatWouldRevive(List<Change> changes) {
    List<Change> probes =
        changes.stream()
            .filter(change -> change.isPartial() && !change.isSoftDelete())
            .filter(change -> softDeletes.columnOf(change.table()) != null)
            .toList();
    Copy copy = probes.isEmpty() ? null : sink.copy();
    if (copy == null) {
      return Mono.empty();
    }
    return copy.read(new Batch(probes))
        .map(
            found ->
                IntStream.range(0, probes.size())
                    .filter(i -> isDeleted(found.get(i), columnOf(probes.get(i))))
                    .mapToObj(i -> removal(probes.get(i)))
                    .toList())
        .filter(removals -> !removals.isEmpty())
        .flatMap(removals -> sink.write(new Batch(removals)))
        .flatMapIterable(outcomes -> outcomes)
        .ofType(Outcome.Failed.class)
        .concatMap(failed -> Mono.error(failed.cause()))
        .then();
  }

  /** From what is stored for an upsert, whose column is null. */
  private static boolean isDeleted(Copy.Found found, String column) {
    return found.id() != null && found.differing().stream().anyMatch(column::equalsIgnoreCase);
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
          String why = "softDelete cannot set column %s to a time: %s".formatted(columnOf(change), bad.getMessage());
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
                  IntStream.range(0, second.size()).forEach(i -> outcomes.set(missing.get(i), second.get(i)));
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
