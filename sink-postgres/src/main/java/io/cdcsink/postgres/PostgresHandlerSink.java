package io.cdcsink.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.Endpoint;
import io.cdcsink.postgres.internal.OwnSchema;
import io.cdcsink.postgres.internal.PostgresUrl;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.handler.HandlerMarks;
import io.cdcsink.postgres.internal.handler.ProcessedIds;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Runs your SQL once per change, for audit logs, counters and materialized views. Each change's id
 * is recorded in the handler's own transaction, so a replayed or redriven change is not handed over
 * again.
 *
 * <pre>{@code
 * var sink = PostgresHandlerSink.builder(url)
 *     .name("counter")
 *     .handler((changes, transaction) -> transaction
 *         .createStatement("UPDATE totals SET n = n + $1").bind(0, changes.size()).execute())
 *     .build();
 * }</pre>
 *
 * <p>By default one transaction runs at a time for a name, across processes, and ids are kept for
 * ever. Thread-safe; for one run at a time.
 */
public final class PostgresHandlerSink implements Sink {
  private final String name;
  private final Handler handler;
  private final Database database;
  private final boolean concurrent;
  private final @Nullable Duration retention;
  private volatile @Nullable ProcessedIds processed;

  /** Your effects. Only those made through the transaction happen once. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Makes the effects of changes that have not had theirs yet. They are committed when the
     * publisher completes, and any {@link Result} that it emits is read to its end. If the
     * publisher fails, the effects are rolled back and the changes come again in smaller groups,
     * until the change at fault is found.
     *
     * @param changes never empty, with each key's in the order read. A truncate comes alone
     * @param transaction open; do not commit, roll back or close it
     */
    Publisher<?> handle(List<Change> changes, Connection transaction);
  }

  private PostgresHandlerSink(Builder builder, String name, Handler handler) {
    this.name = name;
    this.handler = handler;
    database = new Database(builder.endpoint);
    concurrent = builder.concurrent;
    retention = builder.retention;
  }

  /** See {@link PostgresSink#builder(String)}. */
  public static Builder builder(String url) {
    return new Builder(PostgresUrl.parse(url));
  }

  /** See {@link PostgresSink#builder(ConnectionFactory)}. */
  public static Builder builder(ConnectionFactory connections) {
    return new Builder(Endpoint.of(connections));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean wantsEveryChange() {
    return true;
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return OwnSchema.check(database, "cdcsink.processed", "cdcsink.handlers", "cdcsink.marks");
  }

  @Override
  public Mono<Void> open() {
    return database
        .open(session -> ProcessedIds.open(session, name).doOnNext(ids -> processed = ids))
        .doOnSuccess(
            opened -> {
              if (retention != null) {
                Duration age = retention;
                database.keepPurging(age, session -> processed().purge(session, age));
              }
            });
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return database.use(
        session ->
            session.transaction(
                (concurrent ? "" : processed().lock()) + Session.SHORT_WAITS,
                () -> handleUnseen(session, batch.changes())));
  }

  @Override
  public Mono<Void> truncate(Change truncate) {
    return write(new Batch(List.of(truncate))).then();
  }

  @Override
  public Marks marks() {
    return new HandlerMarks(database);
  }

  @Override
  public @Nullable Duration retention() {
    return retention;
  }

  @Override
  public Mono<Void> close() {
    return database.close();
  }

  private ProcessedIds processed() {
    return requireNonNull(processed);
  }

  private Mono<List<Outcome>> handleUnseen(Session session, List<Change> changes) {
    return processed()
        .record(session, changes)
        .publishOn(Schedulers.boundedElastic()) // keeps the user's code off the driver's thread
        .flatMap(
            unseen ->
                handle(session, unseen.stream().mapToObj(changes::get).toList())
                    .thenReturn(
                        IntStream.range(0, changes.size())
                            .mapToObj(i -> unseen.get(i) ? Outcome.applied() : Outcome.replayed())
                            .toList()));
  }

  private Mono<Void> handle(Session session, List<Change> unseen) {
    if (unseen.isEmpty()) {
      return Mono.empty();
    }
    return Flux.defer(() -> Flux.<Object>from(handler.handle(unseen, session.connection())))
        .concatMap(item -> item instanceof Result result ? result.getRowsUpdated() : Mono.empty())
        .onErrorMap(
            error -> !(error instanceof CdcException || error instanceof R2dbcException),
            error ->
                new BadChangeException(
                    "the handler threw " + error.getClass().getName(), error.getMessage()))
        // Our own statement has just worked, so the server is not to blame.
        .onErrorMap(SqlFailures::isUnexplained, SqlFailures::unexplained)
        // Fails if the handler ended the transaction or hid an error, which COMMIT would not.
        .then(session.execute("SAVEPOINT handled"));
  }

  /** Builds a sink, with no I/O. A bad argument is an IllegalArgumentException. Not thread-safe. */
  public static final class Builder {
    private Endpoint endpoint;
    private @Nullable String name;
    private @Nullable Handler handler;
    private boolean concurrent;
    private @Nullable Duration retention;

    private Builder(Endpoint endpoint) {
      this.endpoint = endpoint;
    }

    /**
     * Required. Ids are recorded under the name, so keep the name for good, and give each handler
     * of a database its own.
     */
    public Builder name(String name) {
      this.name = Arguments.text("A sink's name", name);
      return this;
    }

    /** Your effects. Required. */
    public Builder handler(Handler handler) {
      this.handler = requireNonNull(handler);
      return this;
    }

    /** In place of the URL's, with no percent-encoding. Not for a ConnectionFactory. */
    public Builder credentials(String username, String password) {
      endpoint = endpoint.withCredentials(username, password);
      return this;
    }

    /** Like {@link #credentials}, for the URL's user. */
    public Builder password(String password) {
      endpoint = endpoint.withPassword(password);
      return this;
    }

    /**
     * Trusts only the authorities in this PEM file. Unless the URL has an sslmode, it is then
     * verify-full. Not for a ConnectionFactory.
     */
    public Builder caCertificate(Path pem) {
      endpoint = endpoint.withCaCertificate(pem);
      return this;
    }

    /**
     * Lets transactions overlap, at READ COMMITTED, for a handler such as an audit log whose
     * batches touch different rows. By default they take turns, so they cannot deadlock with each
     * other or lose an update.
     */
    public Builder concurrent() {
      concurrent = true;
      return this;
    }

    /**
     * Purges ids this long after they were recorded. From then on, a replay of the change has its
     * effects again. By default they are kept for ever.
     */
    public Builder idRetention(Duration retention) {
      this.retention = Arguments.duration("The id retention", retention);
      return this;
    }

    /** Makes the sink, which needs a name and a handler. */
    public PostgresHandlerSink build() {
      if (name == null || handler == null) {
        throw new IllegalArgumentException("A handler sink needs a name and a handler");
      }
      return new PostgresHandlerSink(this, name, handler);
    }
  }
}
