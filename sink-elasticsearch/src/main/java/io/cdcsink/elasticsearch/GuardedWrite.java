package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;

import io.cdcsink.elasticsearch.Attempt.Origin;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Result;
import io.cdcsink.elasticsearch.Documents.Stored;
import io.cdcsink.elasticsearch.Documents.Write;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Applies changes through their guards, with no scripts. A round reads, records the tombstones,
 * writes each document on the condition that it is as it was read, and looks for a truncate. Those
 * that met a conflict go round again.
 */
final class GuardedWrite {
  private static final int MAX_ROUNDS = 10;

  private final Documents documents;
  private final RecentWrites recent;

  GuardedWrite(Documents documents) {
    this(documents, System::nanoTime);
  }

  GuardedWrite(Documents documents, LongSupplier nanoTime) {
    this.documents = documents;
    this.recent = new RecentWrites(nanoTime);
  }

  Mono<List<Outcome>> apply(List<Attempt> attempts) {
    return round(attempts, 1)
        .then(Mono.fromSupplier(() -> attempts.stream().map(GuardedWrite::outcomeOf).toList()));
  }

  /** A revision in the index that was behind this name could match in the new one by chance. */
  void forget(String index) {
    recent.forget(index);
  }

  private static Outcome outcomeOf(Attempt attempt) {
    Outcome outcome = attempt.outcome();
    return outcome != null
        ? outcome
        : Outcome.failed(new RetryLaterException("another writer keeps changing the document"));
  }

  private Mono<Void> round(List<Attempt> attempts, int number) {
    return Mono.defer(
        () -> {
          List<Attempt> open =
              attempts.stream().filter(attempt -> attempt.outcome() == null).toList();
          if (open.isEmpty() || number > MAX_ROUNDS) {
            return Mono.empty();
          }
          return plan(open)
              .then(write(open, attempt -> attempt.tombstoneWrite, Attempt::tombstoneEnded))
              .then(write(open, attempt -> attempt.documentWrite, Attempt::documentEnded))
              .then(checkFloors(open))
              .then(round(open, number + 1));
        });
  }

  private Mono<?> plan(List<Attempt> attempts) {
    List<Attempt> unknown = new ArrayList<>();
    List<Lookup> lookups = new ArrayList<>();
    for (Attempt attempt : attempts) {
      if (!attempt.planFromMemory(recent.take(attempt.place, attempt.change.table()))) {
        unknown.add(attempt);
        lookups.add(new Lookup(attempt.place, attempt.change.isPartial(), attempt.names));
        lookups.add(new Lookup(StoredGuards.tombstoneOf(attempt.place), true, attempt.names));
      }
    }
    List<Origin> origins = originsOf(unknown);
    lookups.addAll(floorsOf(origins));
    return documents
        .read(lookups)
        .doOnNext(
            read -> {
              for (int i = 0; i < unknown.size(); i++) {
                Attempt attempt = unknown.get(i);
                Stored floor = read.get(2 * unknown.size() + origins.indexOf(attempt.origin()));
                attempt.plan(read.get(2 * i), read.get(2 * i + 1), floor);
              }
            });
  }

  private Mono<?> write(
      List<Attempt> attempts,
      Function<Attempt, @Nullable Write> planned,
      BiConsumer<Attempt, Result> onEnd) {
    return Mono.defer(
        () -> {
          List<Attempt> writing =
              attempts.stream().filter(attempt -> planned.apply(attempt) != null).toList();
          return documents
              .write(
                  writing.stream().map(attempt -> requireNonNull(planned.apply(attempt))).toList())
              .doOnNext(
                  results ->
                      IntStream.range(0, writing.size())
                          .forEach(i -> onEnd.accept(writing.get(i), results.get(i))));
        });
  }

  /** Either this read sees a truncate's floor, or the truncate's scan sees these documents. */
  private Mono<?> checkFloors(List<Attempt> attempts) {
    return Mono.defer(
        () -> {
          List<Attempt> put = attempts.stream().filter(attempt -> attempt.written != null).toList();
          List<Origin> origins = originsOf(put);
          return documents
              .read(floorsOf(origins))
              .doOnNext(
                  floors -> {
                    for (Attempt attempt : put) {
                      attempt.checkFloor(floors.get(origins.indexOf(attempt.origin())));
                      if (attempt.written != null) {
                        recent.put(attempt.place, attempt.change.table(), attempt.written);
                      }
                    }
                  });
        });
  }

  private static List<Origin> originsOf(List<Attempt> attempts) {
    return attempts.stream().map(Attempt::origin).distinct().toList();
  }

  private static List<Lookup> floorsOf(List<Origin> origins) {
    return origins.stream()
        .map(origin -> new Lookup(StoredGuards.floorOf(origin.target(), origin.table()), false))
        .toList();
  }
}
