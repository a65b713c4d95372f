package io.cdcsink.postgres.internal;

import io.cdcsink.failure.UnavailableException;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Wrapped;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The connections and background work of one sink, source or store, from their first use to the
 * close. Its errors are CdcExceptions. Thread-safe.
 */
public final class Database {
  private static final Logger log = LoggerFactory.getLogger(Database.class);
  // Includes loading the driver, which is slow on a starved CPU. TCP has a shorter limit.
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration MIN_PURGE_PAUSE = Duration.ofMillis(100);
  private static final Duration MAX_PURGE_PAUSE = Duration.ofMinutes(1);
  private static final int MAX_CONNECTIONS = 32;

  private final Endpoint endpoint;
  private final AtomicReference<@Nullable Pool> pool = new AtomicReference<>();
  private volatile Disposable purging = () -> {};

  private record Pool(ConnectionPool connections, boolean ours) {}

  public Database(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Starts afresh, with work that shows whether the set-up is right. */
  public Mono<Void> open(Function<Session, Mono<?>> prepare) {
    return close().then(use(session -> prepare.apply(session).then()));
  }

  private Pool newPool() {
    ConnectionFactory factory = endpoint.connections();
    if (factory instanceof ConnectionPool theirs) {
      return new Pool(theirs, false);
    }
    var configuration =
        ConnectionPoolConfiguration.builder(factory)
            .initialSize(0)
            .maxSize(MAX_CONNECTIONS)
            .acquireRetry(0)
            .maxCreateConnectionTime(CONNECT_TIMEOUT)
            .maxIdleTime(Duration.ofMinutes(1));
    return new Pool(new ConnectionPool(configuration.build()), true);
  }

  /** Lends a connection. The work begins on a thread that may be kept busy encoding rows. */
  public <T> Mono<T> use(Function<Session, Mono<T>> work) {
    return Mono.usingWhen(
            Mono.defer(this::acquire),
            connection ->
                Mono.defer(() -> work.apply(new Session(connection)))
                    .subscribeOn(Schedulers.parallel()),
            Connection::close,
            (connection, error) ->
                SqlFailures.classify(error) instanceof UnavailableException
                    ? discard(connection)
                    : Mono.from(connection.close()).onErrorComplete(),
            Database::discard)
        .onErrorMap(error -> SqlFailures.classify(error, endpoint.toString()));
  }

  /** One transaction that writes no change, so that a failure is an outage or a wrong set-up. */
  public <T> Mono<T> transact(String setUp, Function<Session, Mono<T>> work) {
    return use(
        session ->
            session
                .transaction(setUp, () -> work.apply(session))
                .onErrorMap(error -> SqlFailures.outageOrSetup(error, endpoint.toString())));
  }

  private Mono<Connection> acquire() {
    Pool current = pool.get();
    return current != null
        ? current.connections.create()
        : Mono.fromRunnable(this::startPool)
            .subscribeOn(Schedulers.boundedElastic())
            .then(Mono.defer(this::acquire));
  }

  private synchronized void startPool() {
    if (pool.get() == null) {
      pool.set(newPool());
    }
  }

  /**
   * Ends a connection for good, and with it any transaction. It may be stuck in a statement, or
   * lead to a former primary.
   */
  private static Mono<Void> discard(Connection pooled) {
    Mono<Void> ending =
        pooled instanceof Wrapped<?> wrapper && wrapper.unwrap() instanceof Connection physical
            ? Mono.from(physical.close()).timeout(Duration.ofSeconds(2))
            : Mono.empty();
    return ending
        .onErrorComplete()
        .then(Mono.defer(() -> Mono.from(pooled.close())))
        .onErrorComplete();
  }

  /** Until the close, now and then repeats a purge for as long as it finds rows to remove. */
  public void keepPurging(Duration retention, Function<Session, Mono<Long>> purgeSome) {
    Duration pause =
        Collections.max(
            List.of(MIN_PURGE_PAUSE, Collections.min(List.of(retention, MAX_PURGE_PAUSE))));
    purging =
        use(session -> session.transaction(Session.SHORT_WAITS, () -> purgeSome.apply(session)))
            .timeout(MAX_PURGE_PAUSE)
            .repeat()
            .takeUntil(removed -> removed == 0)
            .doOnError(e -> log.warn("A purge failed, and will be tried again: {}", e.getMessage()))
            .onErrorComplete()
            .then(Mono.delay(pause))
            .repeat()
            .subscribe();
  }

  public Mono<Void> close() {
    return Mono.defer(
        () -> {
          purging.dispose();
          Pool old = pool.getAndSet(null);
          return old != null && old.ours ? old.connections.disposeLater() : Mono.empty();
        });
  }
}
