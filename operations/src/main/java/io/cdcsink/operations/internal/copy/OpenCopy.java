package io.cdcsink.operations.internal.copy;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.shared.Bisection;
import io.cdcsink.internal.tools.SinkMarks;
import io.cdcsink.internal.tools.SinkView;
import io.cdcsink.internal.tools.SweptRows;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Staging;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * A sink, opened to look at what it holds and to write to it. Its calls block, and ride out a short
 * outage.
 */
public final class OpenCopy implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration COMMIT_TIMEOUT = Duration.ofMinutes(30);
  private static final int RETRIES = 7;

  private final SinkView view;
  private final Sink sink;
  private final @Nullable SinkMarks marks;
  private final @Nullable Staging staging;
  private final Map<Table, Row> envelopes = new ConcurrentHashMap<>();
  private final Set<Table> tablesRead = ConcurrentHashMap.newKeySet();

  public OpenCopy(SinkView view) {
    this.view = view;
    sink = view.sink();
    marks = view.marks();
    staging = sink.staging();
    try {
      named(limited(sink.open(), TIMEOUT)).block();
    } catch (CdcException e) {
      close();
      throw e;
    }
  }

  public SinkView view() {
    return view;
  }

  public String name() {
    return sink.name();
  }

  public boolean isReadable() {
    return sink.copy() != null;
  }

  public Copy copy() {
    Copy copy = sink.copy();
    if (copy == null) {
      throw new SetupException("Sink " + sink.name() + " keeps no copy that can be read back.");
    }
    return copy;
  }

  /** The answer of the sink's marks; empty if it keeps none, or if the call gives no value. */
  public <T> Optional<T> withMarks(Function<SinkMarks, Mono<T>> call) {
    SinkMarks own = marks;
    return own == null
        ? Optional.empty()
        : await(Mono.defer(() -> call.apply(own)).singleOptional());
  }

  /** The tables of which the sink holds rows that the log may never have had. */
  public Set<Table> tablesFromSource() {
    return withMarks(SinkMarks::tablesFromSource).orElse(Set.of());
  }

  /** Names the tables that were read, and whose columns the sink could not compare. */
  public List<String> caveats() {
    return tablesRead.stream()
        .filter(table -> !copy().comparesColumns(table))
        .map(
            table ->
                "Sink %s rewrites the rows of %s, as an ingest pipeline does, so no column was compared. Only missing and extra rows can be found."
                    .formatted(name(), table))
        .sorted()
        .toList();
  }

  public boolean expires() {
    return copy().expires();
  }

  /**
   * Keeps one envelope of each table, for its changes that come back from a spool without theirs. A
   * sink may read the producer from it.
   */
  public void rememberEnvelope(Change change) {
    envelopes.computeIfAbsent(change.table(), table -> change.metadata());
  }

  private List<Change> inEnvelopes(List<Change> changes) {
    return changes.stream()
        .map(
            change -> {
              Row envelope = envelopes.get(change.table());
              return envelope == null
                  ? change
                  : change.toBuilder().metadata(() -> envelope).build();
            })
        .toList();
  }

  /** A change that asks what is stored for a key, whatever the row. */
  public static Change probe(Table table, Key key) {
    return Change.builder(table, Operation.DELETE, Version.of("probe", 0)).key(key).build();
  }

  /** The same with the change's row, since a mapping may have renamed or changed the key there. */
  public static Change probe(Change change) {
    return change.after() == null
        ? change
        : change.toBuilder()
            .operation(Operation.DELETE)
            .before(change.isSoftDelete() ? change.before() : change.row())
            .build();
  }

  /** Compares rows as the sink would write them now. A key that it cannot hold has no answer. */
  public List<Optional<Copy.Found>> read(List<Change> changes) {
    changes.forEach(change -> tablesRead.add(change.table()));
    List<Change> enriched = await(view.enrich(changes));
    return readInHalves(inEnvelopes(enriched));
  }

  private List<Optional<Copy.Found>> readInHalves(List<Change> changes) {
    try {
      return await(Mono.defer(() -> copy().read(new Batch(changes)))).stream()
          .map(Optional::of)
          .toList();
    } catch (BadChangeException e) {
      return changes.size() == 1
          ? List.of(readByKey(changes.get(0)))
          : Bisection.halves(changes).stream()
              .flatMap(part -> readInHalves(part).stream())
              .toList();
    }
  }

  /** The sink cannot hold this row, but may have an older one, which is then not extra. */
  private Optional<Copy.Found> readByKey(Change change) {
    try {
      Copy.Found found = read(probe(change));
      return Optional.of(
          new Copy.Found(
              found.target(),
              found.id(),
              List.of("(a value that it cannot hold)"),
              found.guard(),
              found.floor(),
              found.canonicalKey()));
    } catch (BadChangeException e) {
      return Optional.empty();
    }
  }

  public Copy.Found read(Change change) {
    return await(Mono.defer(() -> copy().read(new Batch(List.of(change))))).get(0);
  }

  /** Writes through the guards, and gives the outcomes. */
  public List<Outcome> write(List<Change> changes) {
    return requireNonNull(send(changes).block());
  }

  /** Like {@link #write}, without blocking. A change fails only for a fault of its own. */
  public Mono<List<Outcome>> send(List<Change> changes) {
    if (changes.isEmpty()) {
      return Mono.just(List.of());
    }
    return retried(
            view.write(inEnvelopes(changes)).doOnNext(OpenCopy::requireSinkIsUp),
            view.delivery().writeTimeout())
        .onErrorResume(
            OpenCopy::isOfOneChange,
            e ->
                changes.size() == 1
                    ? Mono.just(List.of(Outcome.failed((CdcException) e)))
                    : Flux.fromIterable(Bisection.halves(changes))
                        .concatMap(this::send)
                        .concatMapIterable(half -> half)
                        .collectList());
  }

  /**
   * Lets the sink answer the writes in {@code work} before they are durable. Call {@link #commit}
   * later.
   */
  public <T> Mono<T> staged(Mono<T> work) {
    Staging own = staging;
    return own == null ? work : work.contextWrite(context -> context.put(Staging.class, own));
  }

  /** Whether the sink would rather stage more, so soon after its last commit. */
  public boolean wantsMore(Duration sinceCommit) {
    return staging != null && sinceCommit.compareTo(staging.interval()) < 0;
  }

  public boolean isFull() {
    return staging != null && staging.fullness() >= 1;
  }

  /** Makes every write that has been answered durable. */
  public void commit() {
    Staging own = staging;
    if (own != null) {
      retried(Mono.defer(() -> own.commit(view.versionCheck())), COMMIT_TIMEOUT).block();
    }
  }

  private static void requireSinkIsUp(List<Outcome> outcomes) {
    for (Outcome outcome : outcomes) {
      if (outcome instanceof Outcome.Failed failed && !isOfOneChange(failed.cause())) {
        throw failed.cause();
      }
    }
  }

  private static boolean isOfOneChange(Throwable error) {
    return error instanceof BadChangeException || error instanceof RetryLaterException;
  }

  public Iterable<Map.Entry<String, Copy.Entry>> scan(List<String> targets, Set<Table> tables) {
    return copy().scanAll(targets, tables).onErrorMap(this::underSinksName).toIterable(1_000);
  }

  public void remove(String target, List<Copy.Entry> entries) {
    await(copy().remove(target, entries).thenReturn(true));
  }

  public void truncate(Change truncate) {
    named(sink.truncate(truncate)).block();
  }

  /** The pipeline's record of sweeps, as this sink's marks have it. */
  public SweptRows sweptRows() {
    return withMarks(SinkMarks::sweptRows).orElse(SweptRows.NONE);
  }

  public void clearGuards(Table table) {
    named(copy().clearGuards(table)).block();
  }

  private <T> T await(Mono<T> call) {
    return requireNonNull(retried(call, TIMEOUT).block());
  }

  private <T> Mono<T> retried(Mono<T> call, Duration timeout) {
    return named(
        limited(call, timeout)
            .retryWhen(
                Retry.backoff(RETRIES, Duration.ofMillis(200))
                    .filter(UnavailableException.class::isInstance)
                    .onRetryExhaustedThrow((spec, last) -> last.failure())));
  }

  private static <T> Mono<T> limited(Mono<T> call, Duration timeout) {
    return call.timeout(timeout, Mono.error(() -> new UnavailableException("it does not answer")));
  }

  private <T> Mono<T> named(Mono<T> call) {
    return call.onErrorMap(this::underSinksName);
  }

  private Throwable underSinksName(Throwable error) {
    return error instanceof SetupException || error instanceof UnavailableException
        ? new SetupException("Sink " + sink.name() + ": " + error.getMessage(), error)
        : error;
  }

  @Override
  public void close() {
    limited(sink.close(), TIMEOUT).onErrorComplete().block();
  }
}
