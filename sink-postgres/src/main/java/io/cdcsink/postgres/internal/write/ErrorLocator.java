package io.cdcsink.postgres.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Bisection;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Column;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.r2dbc.postgresql.api.ErrorDetails;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Finds the column that a statement failed on, by running parts of the statement, since the
 * server's error names no column and its state does not always tell a bad value from a broken
 * server.
 */
public record ErrorLocator(Session session, Throwable error) {
  private static final String BAD_DATA = "22...";

  /** Signals the error unless the statements work once they have no row. */
  Mono<Void> requireValidStatements(List<RowStatement> groups) {
    if (groups.isEmpty()) {
      return Mono.error(error);
    }
    // Rolled back, since a table's triggers can run for no row too.
    Mono<Void> dryRun =
        Flux.fromIterable(groups)
            .concatMap(group -> group.emptied().apply(session))
            .then(Mono.error(() -> new Rollback(List.of())));
    return session
        .transaction(Session.ROW_SETTINGS + Session.SHORT_WAITS, () -> dryRun)
        .onErrorResume(end -> end instanceof Rollback ? Mono.empty() : Mono.error(error));
  }

  /** Classifies the error for the one row that caused it. Signals it if the set-up is wrong. */
  Mono<CdcException> failureOfOneRow(List<RowStatement> groups) {
    CdcException failure =
        SqlFailures.isUnexplained(error)
            ? SqlFailures.unexplained(error)
            : SqlFailures.classify(error);
    Mono<CdcException> otherwise =
        failure instanceof SetupException ? Mono.error(error) : Mono.just(failure);
    return SqlFailures.mayComeFromOneRow(error) || SqlFailures.hasState(error, BAD_DATA)
        ? badValue(groups).cast(CdcException.class).switchIfEmpty(otherwise)
        : otherwise;
  }

  /** The refusal of a column whose type alone fails in the same way; empty if there is none. */
  public Mono<BadChangeException> badValue(List<RowStatement> groups) {
    ErrorDetails details = requireNonNull(SqlFailures.details(error));
    return Flux.fromIterable(groups)
        .concatMap(group -> badColumn(group, group.columns(), details.getCode()))
        .takeLast(1)
        .next()
        .map(
            column ->
                new BadChangeException(
                    "column %s is %s, which cannot hold the value. Change its type, or convert the value in a mapping (SQLSTATE %s)"
                        .formatted(column.name(), column.spelling(), details.getCode()),
                    details.getMessage()));
  }

  private Mono<Column> badColumn(RowStatement group, List<Column> suspects, String state) {
    String casts =
        suspects.stream()
            .map(column -> RowStatement.value(column) + column.exactCast() + " IS NULL")
            .collect(joining(", "));
    String sql =
        "SELECT i.n::int FROM %s WHERE array_position(ARRAY[%s], NULL) > 0"
            .formatted(group.input(), casts);

    return session
        .transaction(Session.ROW_SETTINGS, () -> group.select(session, sql))
        .then(Mono.<Column>empty())
        .onErrorResume(
            failed -> SqlFailures.details(failed) != null,
            failed ->
                Bisection.retry(
                        suspects,
                        half -> badColumn(group, half, state),
                        column ->
                            Mono.just(column).filter(any -> SqlFailures.hasState(failed, state)))
                    .next());
  }
}
