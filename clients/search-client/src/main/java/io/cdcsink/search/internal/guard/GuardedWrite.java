package io.cdcsink.search.internal.guard;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Result;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Applies changes through their guards, with no scripts. A round reads, records the tombstones,
 * writes each document on the condition that the document is as it was read, and looks for a
 * truncate. The changes that met a conflict go round again.
 *
 * <p>A document need not be read if the sink wrote it last, or if it is likely to be new: a wrong
 * guess only fails the condition. A new document's tombstone is always read, since the server
 * forgets deletes.
 */
public final class GuardedWrite {
  private static final int MAX_ROUNDS = 10;
  // A wrong guess costs the server about as much as this many right guesses save.
  private static final int NEW_PER_EXISTING = 10;

  private final Documents documents;
  private final RecentWrites recent;

  /** By target, whether nearly all of the last batch's unknown documents were new. */
  private final Cache<String, Boolean> growing = new Cache<>();

  /** Remembers up to this many writes, a power of two. */
  public GuardedWrite(Documents documents, int remembered) {
    this.documents = documents;
    this.recent = new RecentWrites(remembered);
  }

  public Mono<List<Outcome>> apply(List<ChangeWrite> writes) {
    return round(writes, 1)
        .then(Mono.defer(() -> IngestCheck.run(documents, writes)))
        .then(Mono.fromSupplier(() -> finish(writes)));
  }

  /** A revision in the index that was behind this name could match in the new index by chance. */
  public void forget(String index) {
    recent.clear();
    growing.remove(index);
  }

  private List<Outcome> finish(List<ChangeWrite> writes) {
    List<Outcome> outcomes = new ArrayList<>(writes.size());
    Map<String, int[]> balances = new HashMap<>();
    for (ChangeWrite write : writes) {
      Outcome outcome = write.outcome();
      outcomes.add(
          outcome != null
              ? outcome
              : Outcome.failed(
                  new RetryLaterException("another writer keeps changing the document")));
      if (write.mayAssumeNew() && !write.wasRemembered) {
        balances.computeIfAbsent(write.address.index(), index -> new int[1])[0] +=
            write.wasNew ? 1 : -NEW_PER_EXISTING;
      }
    }
    balances.forEach((index, balance) -> growing.put(index, balance[0] > 0));
    return outcomes;
  }

  private Mono<Void> round(List<ChangeWrite> writes, int number) {
    return Mono.defer(
        () -> {
          List<ChangeWrite> open = select(writes, write -> write.outcome() == null);
          if (open.isEmpty() || number > MAX_ROUNDS) {
            return Mono.empty();
          }
          return plan(open, number == 1)
              .then(send(open, write -> write.tombstoneWrite, ChangeWrite::tombstoneEnded))
              .then(send(open, write -> write.documentWrite, ChangeWrite::documentEnded))
              .then(Mono.defer(() -> checkFloors(select(open, write -> write.written != null))))
              .then(round(open, number + 1));
        });
  }

  private Mono<?> plan(List<ChangeWrite> writes, boolean mayGuess) {
    List<ChangeWrite> unknown = new ArrayList<>();
    List<Lookup> lookups = new ArrayList<>();
    for (ChangeWrite write : writes) {
      if (!write.planFromMemory(recent.take(write.hash))) {
        unknown.add(write);
        write.assumesNew =
            mayGuess && write.mayAssumeNew() && growing.get(write.address.index(), index -> false);
        if (!write.assumesNew) {
          lookups.add(new Lookup(write.address, write.change.isPartial(), write.names));
        }
        lookups.add(new Lookup(StoredGuards.tombstoneOf(write.address), true, write.names));
      }
    }
    int[] floors = addFloors(unknown, lookups);
    return documents
        .read(lookups)
        .doOnNext(
            read -> {
              for (int i = 0, next = 0; i < unknown.size(); i++) {
                ChangeWrite write = unknown.get(i);
                if (write.assumesNew) {
                  write.planAsNew(read.get(next++), read.get(floors[i]));
                } else {
                  write.plan(read.get(next++), read.get(next++), read.get(floors[i]));
                }
              }
            });
  }

  private Mono<?> send(
      List<ChangeWrite> writes,
      Function<ChangeWrite, @Nullable Write> planned,
      BiConsumer<ChangeWrite, Result> onEnd) {
    return Mono.defer(
        () -> {
          List<ChangeWrite> sent = select(writes, write -> planned.apply(write) != null);
          return documents
              .write(sent.stream().map(write -> requireNonNull(planned.apply(write))).toList())
              .doOnNext(
                  results -> {
                    for (int i = 0; i < sent.size(); i++) {
                      onEnd.accept(sent.get(i), results.get(i));
                    }
                  });
        });
  }

  /** Either this read sees a truncate's floor, or the truncate's scan sees these documents. */
  private Mono<?> checkFloors(List<ChangeWrite> puts) {
    List<Lookup> lookups = new ArrayList<>();
    int[] floors = addFloors(puts, lookups);
    return documents
        .read(lookups)
        .doOnNext(
            read -> {
              for (int i = 0; i < puts.size(); i++) {
                ChangeWrite put = puts.get(i);
                put.checkFloor(read.get(floors[i]));
                // A document that an ingest pipeline dropped has no revision.
                if (put.written != null && put.written.seqNo() >= 0) {
                  recent.put(put.hash, put.written, put.change.version());
                }
              }
            });
  }

  /** Adds a lookup for each distinct floor, and says where each write's floor is among them. */
  private static int[] addFloors(List<ChangeWrite> writes, List<Lookup> lookups) {
    Map<List<Object>, Integer> added = new HashMap<>();
    int[] positions = new int[writes.size()];
    for (int i = 0; i < positions.length; i++) {
      String index = writes.get(i).address.index();
      Table table = writes.get(i).change.table();
      if (i > 0
          && table.equals(writes.get(i - 1).change.table())
          && index.equals(writes.get(i - 1).address.index())) {
        positions[i] = positions[i - 1];
        continue;
      }
      positions[i] = added.computeIfAbsent(List.of(index, table), floor -> lookups.size());
      if (positions[i] == lookups.size()) {
        lookups.add(new Lookup(StoredGuards.floorOf(index, table), false));
      }
    }
    return positions;
  }

  private static List<ChangeWrite> select(List<ChangeWrite> writes, Predicate<ChangeWrite> wanted) {
    List<ChangeWrite> selected = new ArrayList<>(writes);
    selected.removeIf(wanted.negate());
    return selected;
  }
}
