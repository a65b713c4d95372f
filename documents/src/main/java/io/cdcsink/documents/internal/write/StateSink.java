package io.cdcsink.documents.internal.write;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.state.Facts;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.StoredRow;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.documents.internal.store.Range;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The state as a sink of the first stage. Thread-safe. */
public final class StateSink implements Sink {
  private final State state;
  private final State.Handle handle;
  private final int page;
  private final Runnable afterWrite;

  public StateSink(State state, Limits limits, Runnable afterWrite) {
    this.state = state;
    this.afterWrite = afterWrite;
    handle = state.handle();
    page = 4 * limits.page();
  }

  @Override
  public String name() {
    return SecondStage.STATE;
  }

  /**
   * A state that was restored must see each parent that a child has passed through, since a sink
   * may hold a document of that moment. A key's changes in one batch still cost one write.
   */
  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return state.store().check();
  }

  @Override
  public Mono<Void> open() {
    return handle.open();
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.defer(() -> state.transact(new BatchWrite(batch)::apply))
        .doOnSuccess(outcomes -> afterWrite.run());
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return state
        .update(
            view -> {
              var writer = new TableWriter(view, truncate.table());
              Guard floor = writer.floor();
              if (floor == null || !floor.refuses(truncate)) {
                writer.setFloor(truncate);
              }
            })
        .then(
            replaceRows(
                truncate.table(),
                row -> {
                  Guard guard = row.guard();
                  return row.row() != null && (guard == null || !guard.refuses(truncate))
                      ? row.removed(Guard.of(truncate))
                      : null;
                }));
  }

  /** Removes a table's rows and guards. The marks go first, so that any later run refills it. */
  public Mono<Void> forget(Table table) {
    return state
        .update(
            view -> {
              view.keys(Keys.MARKS, Integer.MAX_VALUE).forEach(mark -> view.put(mark, null));
              view.facts.renderAll();
              new TableWriter(view, table).setFloor(null);
            })
        .then(replaceRows(table, row -> row.removed(null)));
  }

  /** In pages, so that a large table holds nothing else up. Null leaves a row as it is. */
  private Mono<Void> replaceRows(
      Table table, Function<StoredRow, @Nullable StoredRow> replacement) {
    return Mono.just(Facts.START)
        .expand(
            cursor ->
                cursor.equals(Facts.DONE)
                    ? Mono.empty()
                    : state.transact(view -> replacePage(view, table, cursor, replacement)))
        .doOnNext(cursor -> afterWrite.run())
        .then();
  }

  private String replacePage(
      View view, Table table, String cursor, Function<StoredRow, @Nullable StoredRow> replacement) {
    var writer = new TableWriter(view, table);
    List<String> keys = view.keys(Range.of(writer.rows()).after(cursor), page);
    view.forEach(
        keys,
        (position, stored) -> {
          StoredRow old = view.decode(requireNonNull(stored));
          StoredRow next = replacement.apply(old);
          if (next != null) {
            String id = keys.get(position).substring(writer.rows().length());
            writer.invalidate(id, old, next);
            writer.store(id, old, next);
          }
        });
    return keys.size() < page ? Facts.DONE : keys.get(keys.size() - 1);
  }

  Mono<Void> clearGuards(Table table) {
    return state
        .transact(view -> view.find(table) >= 0)
        .filter(isKnown -> isKnown)
        .flatMap(
            isKnown ->
                state
                    .update(view -> new TableWriter(view, table).setFloor(null))
                    .then(replaceRows(table, StoredRow::unguarded)));
  }

  @Override
  public Copy copy() {
    return new StateCopy(state, this, page);
  }

  @Override
  public Marks marks() {
    return new StateMarks(state);
  }

  @Override
  public Mono<Void> close() {
    return handle.close();
  }
}
