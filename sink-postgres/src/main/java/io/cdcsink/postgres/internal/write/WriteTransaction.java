package io.cdcsink.postgres.internal.write;

import static java.util.stream.Collectors.joining;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Definitions;
import io.cdcsink.postgres.internal.row.CarriedColumns;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.StagedArrays;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.sink.Guard;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One transaction that writes rows with their guards, all or none. It usually takes two round
 * trips: the BEGIN with the guards, and the rows with the COMMIT.
 *
 * <p>Rows are never written by the guards' statement. That statement may wait for another owner of
 * a key, and its snapshot would then miss the row that it has to update or delete.
 */
final class WriteTransaction {
  private final Session session;
  private final Definitions definitions;
  private final List<RowWrite> writes;
  private volatile List<RowStatement> accepted = List.of();

  /** Finds writes that must be rolled back, once all the rows are written. */
  interface RowCheck extends Function<RowStatement, Mono<List<RowWrite>>> {}

  WriteTransaction(Session session, Definitions definitions, List<RowWrite> writes) {
    this.session = session;
    this.definitions = definitions;
    this.writes = writes;
  }

  /**
   * Gives the writes that their guards refused. Signals {@link Rollback} for partial changes that
   * find no row, and {@link Outdated} if a table has changed.
   */
  Mono<Map<RowWrite, Guard>> run(FirstLoad load) {
    boolean newKeys = load.expectsNewKeys(writes.size());
    return run(load, newKeys, null)
        .onErrorResume(
            error -> newKeys && SqlFailures.hasState(error, SqlFailures.UNIQUE),
            error -> {
              load.recordConflict();
              return run(load, false, null);
            });
  }

  Mono<Map<RowWrite, Guard>> run(RowCheck check) {
    return run(new FirstLoad(), false, check);
  }

  /** The statements of the writes that the guards let through, even if the rows then failed. */
  List<RowStatement> accepted() {
    return accepted;
  }

  private Mono<Map<RowWrite, Guard>> run(
      FirstLoad load, boolean newKeys, @Nullable RowCheck check) {
    // Everything is encoded before any lock is held.
    accepted = List.of();
    var guards = new GuardStatement(writes);
    List<RowStatement> rows = RowStatement.of(guards.writes(), Map.of());
    var staged = new StagedArrays();
    String stagedRows =
        check == null && StagedArrays.canHold(rows)
            ? rows.stream().map(one -> one.stage(staged, newKeys) + ";").collect(joining())
            : null;
    return session
        .begin(
            Session.ROW_SETTINGS + Guards.holdFloors(guards.targetIds()) + Session.SHORT_WAITS,
            guards.advance(session, definitions, newKeys, staged))
        .flatMap(
            results -> {
              GuardStatement.Result result = results.get(0);
              if (!definitions.match(result.definitions())) {
                return Mono.error(new Outdated());
              }
              if (!guards.confirmFloors(results)) {
                return session.execute("ROLLBACK").then(Mono.defer(() -> run(load, false, check)));
              }
              load.observe(guards.writes().size(), result.created());
              return guards
                  .check(session, result)
                  .then(Mono.defer(() -> finish(guards, rows, stagedRows, check)))
                  .thenReturn(guards.refused());
            })
        .onErrorResume(session::rollBack);
  }

  /** With the guards locked, since a key's former writer may just have carried another column. */
  private Mono<Void> finish(
      GuardStatement guards,
      List<RowStatement> rows,
      @Nullable String stagedRows,
      @Nullable RowCheck check) {
    List<RowWrite> rest = FailureIsolation.without(guards.writes(), guards.refused().keySet());
    return CarriedColumns.clearing(session, rest)
        .flatMap(
            clearing -> {
              boolean asEncoded = clearing.isEmpty() && rest.size() == guards.writes().size();
              accepted = asEncoded ? rows : RowStatement.of(rest, clearing);
              return asEncoded && stagedRows != null
                  ? session.execute(stagedRows + "COMMIT")
                  : writeOneByOne(check).then(session.execute("COMMIT"));
            });
  }

  private Mono<Void> writeOneByOne(@Nullable RowCheck check) {
    return Flux.fromIterable(accepted)
        .concatMap(statement -> statement.apply(session))
        .concatWith(check == null ? Flux.empty() : Flux.fromIterable(accepted).concatMap(check))
        .flatMapIterable(failed -> failed)
        .collectList()
        .flatMap(failed -> failed.isEmpty() ? Mono.empty() : Mono.error(new Rollback(failed)));
  }
}
