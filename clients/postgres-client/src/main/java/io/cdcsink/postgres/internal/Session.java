package io.cdcsink.postgres.internal;

import io.cdcsink.failure.SetupException;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Readable;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs statements on one connection, one after another. */
public record Session(Connection connection) {
  /** For statements on users' rows. UTC is the zone of a time that names none. */
  public static final String ROW_SETTINGS =
      "SET LOCAL TimeZone = 'UTC'; SET CONSTRAINTS ALL DEFERRED;";

  /** SQL that is true after {@link #begin}, and an error outside its transaction. */
  public static final String IN_TRANSACTION = "current_setting('cdcsink.in_transaction')::boolean";

  /** Longer than the server's default wait before it looks for a deadlock. */
  public static final String SHORT_WAITS = "SET LOCAL lock_timeout = '3s';";

  /**
   * Guards rely on READ COMMITTED. The time limits free the locks of a writer that has frozen or
   * given up, and a checkpoint must not pass a commit that a crash could still undo.
   */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL statement_timeout = '50s';
      SET LOCAL idle_in_transaction_session_timeout = '60s';
      SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') = 'off';
      """;

  /** Commits if the work completes. {@code setUp} is statements sent along with the BEGIN. */
  public <T> Mono<T> transaction(String setUp, Supplier<Mono<T>> work) {
    return execute(BEGIN + setUp)
        .then(Mono.defer(work))
        .singleOptional()
        .flatMap(result -> execute("COMMIT").then(Mono.justOrEmpty(result)))
        .onErrorResume(this::rollBack);
  }

  /**
   * Begins a transaction, and sends its first statement without waiting for the BEGIN's answer. A
   * statement that writes must require {@link #IN_TRANSACTION}, or a failed BEGIN would let it
   * commit alone. The caller commits or rolls back.
   */
  public <T> Mono<T> begin(String setUp, Mono<T> first) {
    // The driver sends on at once after a statement without parameters. Both answers are awaited.
    return Mono.zip(
            execute(BEGIN + "SET LOCAL cdcsink.in_transaction = on;" + setUp).materialize(),
            first.materialize())
        .map(both -> both.getT1().hasError() ? both.getT1() : both.getT2())
        .dematerialize();
  }

  /** If the ROLLBACK fails too the connection is lost: an outage, whatever the first error was. */
  public <T> Mono<T> rollBack(Throwable error) {
    return execute("ROLLBACK").then(Mono.error(error));
  }

  public Mono<Void> execute(String sql, Object... parameters) {
    return count(sql, parameters).then();
  }

  /** Gives the number of rows that the statement wrote or found. */
  public Mono<Long> count(String sql, Object... parameters) {
    return results(sql, parameters).concatMap(Result::getRowsUpdated).reduce(0L, Long::sum);
  }

  public Mono<Void> refuseIfAny(
      Supplier<SetupException> refusal, String query, Object... parameters) {
    return count(query, parameters).flatMap(rows -> rows > 0 ? Mono.error(refusal) : Mono.empty());
  }

  public <T> Mono<List<T>> query(String sql, Function<Readable, T> mapping, Object... parameters) {
    return results(sql, parameters).concatMap(result -> result.map(mapping)).collectList();
  }

  private Flux<Result> results(String sql, Object[] parameters) {
    return Flux.defer(
        () -> {
          Statement statement = connection.createStatement(sql);
          for (int i = 0; i < parameters.length; i++) {
            statement.bind(i, parameters[i]);
          }
          return Flux.<Result>from(statement.execute());
        });
  }
}
