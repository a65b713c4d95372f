package io.cdcsink.redis.internal.client;

import static java.util.Objects.requireNonNull;

import io.cdcsink.failure.UnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps one {@link Session}, and replaces it after any outage. Closing it drops whatever Lettuce
 * has queued, and connecting anew asks Sentinel or the Cluster who the primary is now. Thread-safe;
 * runs that share it share the session, until the last of them closes.
 */
public final class Connection {
  // Includes loading Lettuce, which is slow on a starved CPU. The handshake has a shorter limit.
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(45);

  private final Endpoint endpoint;
  private final Duration timeout;
  private int users;
  private Endpoint.@Nullable Connector connector;
  private @Nullable Attempt current;

  /** One attempt to connect, and the outage that ended its session. */
  private record Attempt(CompletableFuture<Session> session, AtomicReference<String> outage) {
    boolean isBroken() {
      return session.isDone() && (session.isCompletedExceptionally() || !session.join().isOpen());
    }
  }

  /** {@code timeout} is how long a piece of work may go without an answer. */
  public Connection(Endpoint endpoint, Duration timeout) {
    this.endpoint = endpoint;
    this.timeout = timeout;
  }

  /** Connects, and runs a check of the set-up. */
  public Mono<Void> open(Function<Session, Mono<Void>> check) {
    return Mono.fromRunnable(this::addUser).thenMany(use(check)).then();
  }

  private synchronized void addUser() {
    if (users++ == 0) {
      connector = endpoint.connector();
    }
  }

  /** Does some work, whose failures come out as the engine's kinds. */
  public <T> Flux<T> use(Function<Session, ? extends Publisher<T>> work) {
    return Flux.defer(
        () -> {
          Attempt attempt = attempt();
          var answered = new AtomicBoolean();
          // A copy, so that a caller who gives up neither cancels it nor has its failure logged.
          return Mono.fromFuture(attempt.session.copy())
              .timeout(CONNECT_LIMIT)
              .flatMapMany(session -> Flux.<T>from(work.apply(session)).timeout(timeout))
              .onErrorMap(error -> RedisFailures.sort(error, endpoint))
              .onErrorMap(UnavailableException.class, outage -> firstOutage(attempt, outage))
              .doOnNext(answer -> answered.set(true))
              // The caller's own timeout may be the shorter, and would meet this silence for ever.
              // Not doOnCancel, which would fail the work before it is cancelled.
              .doFinally(
                  end -> {
                    if (end == SignalType.CANCEL && !answered.get()) {
                      discard(attempt);
                    }
                  });
        });
  }

  /** Discarding the session fails the other work on it, which must report the real cause. */
  private UnavailableException firstOutage(Attempt attempt, UnavailableException outage) {
    boolean isFirst =
        !attempt.session.isDone() || attempt.outage.compareAndSet(null, outage.getMessage());
    discard(attempt);
    return isFirst ? outage : new UnavailableException(requireNonNull(attempt.outage.get()));
  }

  private synchronized Attempt attempt() {
    if (connector == null) {
      throw new IllegalStateException("Call open() first");
    }
    if (current != null && current.isBroken()) {
      discard(current);
    }
    if (current == null) {
      // Lettuce connects to a client's own URI, and loads files, only by blocking.
      var session = Mono.fromCallable(connector::connect).subscribeOn(Schedulers.boundedElastic());
      current = new Attempt(session.toFuture(), new AtomicReference<>());
    }
    return current;
  }

  /** An attempt that is still connecting is kept, so that attempts cannot pile up. */
  private synchronized void discard(Attempt attempt) {
    if (attempt.equals(current) && attempt.session.isDone()) {
      current = null;
      end(attempt).subscribeOn(Schedulers.parallel()).subscribe();
    }
  }

  private static Mono<Void> end(@Nullable Attempt attempt) {
    return attempt == null
        ? Mono.empty()
        : Mono.fromFuture(attempt.session, true).flatMap(Session::close).onErrorComplete();
  }

  /** Goes on to the end even if the caller stops waiting. */
  public Mono<Void> close() {
    return Mono.fromFuture(() -> removeUser().toFuture(), true);
  }

  private synchronized Mono<Void> removeUser() {
    if (connector == null || --users > 0) {
      return Mono.empty();
    }
    Mono<Void> closing = end(current).then(connector.shutdown());
    current = null;
    connector = null;
    return closing;
  }
}
