package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.internal.database.DatabaseRows;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Looks up the whole row for a partial change that the sink rejected, and writes it again. */
public final class CompletingSink extends ForwardingSink {
  private final Lookup lookup;
  private final Function<Change, @Nullable Change> shape;

  /** {@code shape} is the sink's filters and mappings, which the looked-up row must not bypass. */
  public CompletingSink(Sink sink, Lookup lookup, Function<Change, @Nullable Change> shape) {
    super(sink);
    this.lookup = lookup;
    this.shape = shape;
  }

  Sink around(Sink other) {
    return new CompletingSink(other, lookup, shape);
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return sink.write(batch)
        .filter(outcomes -> outcomes.size() == batch.changes().size())
        .flatMap(outcomes -> completeRejected(batch.changes(), outcomes));
  }

  private Mono<List<Outcome>> completeRejected(List<Change> changes, List<Outcome> first) {
    if (changes.stream().noneMatch(Change::isPartial)) {
      return Mono.just(first);
    }
    List<Outcome> outcomes = new ArrayList<>(first);
    List<Integer> rejected =
        IntStream.range(0, changes.size())
            .filter(
                i ->
                    changes.get(i).isPartial()
                        && first.get(i) instanceof Outcome.Failed failed
                        && (isFromSourceDatabase()
                            ? failed.cause() instanceof MissingRowException
                            : failed.cause() instanceof BadChangeException))
            .boxed()
            .toList();
    return Flux.fromIterable(rejected)
        .flatMapSequential(
            i -> complete(changes.get(i), ((Outcome.Failed) first.get(i)).cause()),
            lookup.concurrency())
        .collectList()
        .flatMap(this::writePrepared)
        .doOnNext(
            second ->
                IntStream.range(0, second.size())
                    .forEach(i -> outcomes.set(rejected.get(i), second.get(i))))
        .map(second -> outcomes);
  }

  private Mono<Prepared> complete(Change partial, CdcException rejection) {
    return lookup
        .call(partial)
        .map(row -> completed(partial, row, rejection))
        .switchIfEmpty(
            Mono.fromSupplier(
                () ->
                    isFromSourceDatabase()
                        ? new Prepared(asDelete(partial), null)
                        : new Prepared(partial, rejection)))
        .onErrorResume(
            RuntimeException.class,
            e ->
                Mono.just(
                    new Prepared(
                        partial,
                        e instanceof CdcException known
                            ? known
                            : new BadChangeException(
                                "a mapping threw " + e.getClass().getName(), e.getMessage()))));
  }

  private Prepared completed(Change partial, Row row, CdcException rejection) {
    Change shaped =
        shape.apply(
            partial.toBuilder().before(null).after(row).completeness(Completeness.WHOLE).build());
    Row whole = shaped == null ? null : shaped.after();
    if (whole == null) {
      return shaped != null && isFromSourceDatabase()
          ? new Prepared(asDelete(partial), null)
          : new Prepared(partial, rejection);
    }
    return new Prepared(
        partial.toBuilder()
            .after(partial.row().mergedOver(whole))
            .completeness(Completeness.WHOLE)
            .build(),
        null);
  }

  /**
   * A row that has left the source, or the rows that are kept, did so by a change still to come.
   */
  private boolean isFromSourceDatabase() {
    return lookup.function() instanceof DatabaseRows;
  }

  private static Change asDelete(Change partial) {
    return partial.toBuilder().operation(Operation.DELETE).build();
  }
}
