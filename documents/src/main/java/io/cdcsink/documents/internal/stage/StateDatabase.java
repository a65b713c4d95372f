package io.cdcsink.documents.internal.stage;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.render.Joiner;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.state.View;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.source.database.DatabaseSession;
import io.cdcsink.source.database.RowPage;
import io.cdcsink.source.database.StreamedTable;
import io.cdcsink.source.database.TableReader;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The state as a database whose tables are the documents. */
record StateDatabase(State state, Definition definition, Limits limits)
    implements SecondStage.Joins {

  @Override
  public Mono<Boolean> hasCaughtUp() {
    return state.whileOpen(
        state.transact(view -> view.facts.term > 0 && view.facts.awaited.isEmpty()));
  }

  @Override
  public Mono<Void> caughtUp() {
    return state.whileOpen(new StateWatch(state, Schedulers.parallel()).caughtUp());
  }

  /** A new term outranks every document of an earlier state. */
  @Override
  public Mono<Void> markCaughtUp() {
    return state.whileOpen(
        state.update(
            view -> {
              view.facts.term = Math.max(view.facts.term + 1, System.currentTimeMillis());
              view.facts.awaited.clear();
            }));
  }

  @Override
  public Mono<Void> delivered() {
    return state.whileOpen(new StateWatch(state, Schedulers.parallel()).delivered());
  }

  @Override
  public DatabaseSession connect() {
    var session = new Session(this, state.handle());
    try {
      session.handle.open().block();
      state
          .transact(view -> Joiner.relink(view, limits))
          .repeat()
          .takeWhile(more -> more)
          .blockLast();
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private record Session(StateDatabase database, State.Handle handle) implements DatabaseSession {
    @Override
    public List<Table> tables() {
      return database.definition.roots().stream().map(root -> Table.named(root.name)).toList();
    }

    @Override
    public boolean definesStream() {
      return true;
    }

    @Override
    public List<Table> streamedTables(Collection<Checkpoint> checkpoints) {
      return tables();
    }

    @Override
    public TableReader open(StreamedTable table) {
      var root = database.definition.roots().get(tables().indexOf(table.table()));
      return new Reader(database.state, new Joiner(root, database.limits));
    }

    @Override
    public void close() {
      handle.close().onErrorComplete().block();
    }
  }

  /** Each read is one transaction, so its documents are exact at its version. */
  private record Reader(State state, Joiner joiner) implements TableReader {
    @Override
    public long estimatedRows() {
      return requireNonNull(state.transact(joiner::countRoots).block());
    }

    @Override
    public Set<String> possiblyMaskedColumns() {
      return Set.of();
    }

    @Override
    public Set<String> unseenColumns() {
      return Set.of();
    }

    @Override
    public RowPage read(@Nullable String cursor, int maxRows, long maxBytes) {
      RowPage page = pageAfter(cursor, maxRows, maxBytes);
      while (page.rows().isEmpty() && page.next() != null) {
        page = pageAfter(page.next(), maxRows, maxBytes);
      }
      return page;
    }

    private RowPage pageAfter(@Nullable String cursor, int maxRows, long maxBytes) {
      return join(view -> joiner.page(view, cursor, maxRows, maxBytes, System.currentTimeMillis()));
    }

    @Override
    public RowPage lookUp(Collection<Key> keys) {
      return join(view -> joiner.lookUp(view, keys, System.currentTimeMillis()));
    }

    @Override
    public @Nullable Change rowAfter(Change change) {
      return lookUp(List.of(change.key())).rows().stream().findFirst().orElse(null);
    }

    private RowPage join(Function<View, Joiner.Joined> reading) {
      Joiner.Joined joined = requireNonNull(state.transact(reading).block());
      return new RowPage(
          joined.documents().stream().map(DocumentRecord::asRow).toList(),
          joined.version(),
          Instant.now(),
          joined.version(),
          joined.next());
    }
  }
}
