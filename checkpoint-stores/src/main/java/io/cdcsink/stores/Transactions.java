package io.cdcsink.stores;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.IsolationLevel;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import io.r2dbc.spi.ValidationDepth;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Runs short PostgreSQL transactions on a small pool, which lasts until its last user closes. */
final class Transactions {
  /** A cancelled Mono does not stop a statement, and a frozen instance must not keep its locks. */
  private static final String LIMITS =
      """
      SET LOCAL statement_timeout = '10s';
      SET LOCAL idle_in_transaction_session_timeout = '10s';
      SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') = 'off'
      """;

  private final String server;
  private final Supplier<ConnectionFactory> source;
  private int users;
  private @Nullable ConnectionFactory connections;
  private @Nullable ConnectionPool ownPool;

  /** {@code source} may block. */
  Transactions(String server, Supplier<ConnectionFactory> source) {
    this.server = server;
    this.source = source;
  }

  record Sql(Connection connection) {
    Flux<Result> results(String sql, Object... parameters) {
      return Flux.defer(
          () -> {
            Statement statement = connection.createStatement(sql);
            for (int i = 0; i < parameters.length; i++) {
              statement.bind(i, parameters[i]);
            }
            return Flux.<Result>from(statement.execute());
          });
    }

    Mono<Void> execute(String sql, Object... parameters) {
      return results(sql, parameters).concatMap(Result::getRowsUpdated).then();
    }
  }

  Mono<Void> open() {
    return Mono.<Void>fromRunnable(this::addUser)
        .subscribeOn(Schedulers.boundedElastic())
        .onErrorMap(this::sort);
  }

  private synchronized void addUser() {
    users++;
    if (connections == null) {
      ConnectionFactory given = source.get();
      ownPool = given instanceof ConnectionPool ? null : poolOf(given);
      connections = ownPool == null ? given : ownPool;
    }
  }

  /** Validation replaces a connection that hangs, and the lifetime one to a former primary. */
  private static ConnectionPool poolOf(ConnectionFactory factory) {
    return new ConnectionPool(
        ConnectionPoolConfiguration.builder(factory)
            .initialSize(0)
            .maxSize(2)
            .maxCreateConnectionTime(Duration.ofSeconds(4))
            .validationDepth(ValidationDepth.REMOTE)
            .maxValidationTime(Duration.ofSeconds(2))
            .maxLifeTime(Duration.ofMinutes(1))
            .build());
  }

  /** Closing a pooled connection rolls back what was not committed. */
  <T> Mono<T> run(Function<Sql, Mono<T>> work) {
    return Mono.usingWhen(
            Mono.defer(this::acquire),
            connection -> inTransaction(new Sql(connection), work),
            Connection::close)
        .onErrorMap(this::sort);
  }

  private synchronized Mono<Connection> acquire() {
    return connections == null
        ? Mono.error(new SetupException("Call open() first."))
        : Mono.from(connections.create());
  }

  private static <T> Mono<T> inTransaction(Sql sql, Function<Sql, Mono<T>> work) {
    return Mono.from(sql.connection.beginTransaction(IsolationLevel.READ_COMMITTED))
        .then(sql.execute(LIMITS))
        .then(work.apply(sql).singleOptional())
        .flatMap(
            result -> Mono.from(sql.connection.commitTransaction()).then(Mono.justOrEmpty(result)));
  }

  Mono<Void> close() {
    return Mono.defer(this::removeUser).subscribeOn(Schedulers.boundedElastic());
  }

  private synchronized Mono<Void> removeUser() {
    users = Math.max(0, users - 1);
    if (users > 0) {
      return Mono.empty();
    }
    ConnectionPool pool = ownPool;
    connections = null;
    ownPool = null;
    return pool == null ? Mono.empty() : pool.disposeLater();
  }

  /** By SQLSTATE, since the driver's classes mislead. Only names and positions can be quoted. */
  private Throwable sort(Throwable error) {
    List<Throwable> causes =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(20).toList();
    for (Throwable cause : causes) {
      if (cause instanceof CdcException) {
        return cause;
      }
      if (cause instanceof CertificateException) {
        return new SetupException(
            server + " has a certificate that is not trusted. Name its authority in sslrootcert.",
            error);
      }
      String state =
          cause instanceof R2dbcException reply ? String.valueOf(reply.getSqlState()) : "";
      if (state.matches("(22|23|28|3D|3F|42|54)...")) {
        return new SetupException(
            "%s says: %s (SQLSTATE %s). Check the URL, and the user's rights on cdcsink.checkpoints."
                .formatted(server, cause.getMessage(), state));
      }
    }
    return error instanceof Error
        ? error
        : new UnavailableException(
            server + " cannot be used: " + causes.get(causes.size() - 1), error);
  }
}
