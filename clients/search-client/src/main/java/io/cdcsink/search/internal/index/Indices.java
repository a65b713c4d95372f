package io.cdcsink.search.internal.index;

import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sets each index up before it is written to, and again when another has taken its place. */
public final class Indices {
  private static final int MAX_REMEMBERED = 10_000;
  private static final long TRUSTED_NANOS = Duration.ofMillis(250).toNanos();
  private static final long JUST_WRITTEN_NANOS = Duration.ofSeconds(30).toNanos();
  private static final Duration DRAIN_POLL = Duration.ofMillis(20);

  private final Catalog catalog;
  private final IndexCreation creation;
  private final GuardMapping guardMapping;
  private final DeletedIndices deleted;
  private final Consumer<String> onReplaced;
  // Shared by the lanes: an index can be seen before its creation has started its shards.
  private final Map<String, Mono<Void>> preparing = new ConcurrentHashMap<>();
  private final Map<String, PreparedIndex> known = new ConcurrentHashMap<>();

  /** An index that was set up. */
  private static final class PreparedIndex {
    final String generation;
    final SourceFilter source;
    final AtomicInteger writers = new AtomicInteger();
    volatile boolean isCurrent = true;
    volatile long seenAt = System.nanoTime();
    volatile long writtenAt = seenAt - JUST_WRITTEN_NANOS;

    PreparedIndex(IndexDescription index) {
      generation = index.generation();
      source = SourceFilter.of(index);
    }
  }

  /** {@code onReplaced} is told of a name once no write to its former index is under way. */
  public Indices(Connection connection, UserIndices users, Consumer<String> onReplaced) {
    this.onReplaced = onReplaced;
    catalog = new Catalog(connection);
    creation = new IndexCreation(connection);
    guardMapping = new GuardMapping(connection);
    deleted = new DeletedIndices(connection, users);
  }

  public Set<String> names() {
    return Set.copyOf(known.keySet());
  }

  public boolean isReady(String index) {
    PreparedIndex last = known.get(index);
    return last != null && last.isCurrent;
  }

  /** The next write sets the index up again. */
  public void invalidate(String index) {
    PreparedIndex last = known.get(index);
    if (last != null) {
      last.isCurrent = false;
    }
  }

  /** Within {@link #writeTo}. */
  public SourceFilter sourceOf(String index) {
    return require(index).source;
  }

  /** As {@link Catalog#generations}, and takes note of the indices that have changed. */
  public Mono<Map<String, String>> generations(Collection<String> names) {
    return Mono.defer(
        () -> {
          long asked = System.nanoTime();
          return catalog
              .generations(names)
              .doOnNext(found -> found.forEach((name, now) -> compare(name, now, asked)));
        });
  }

  private void compare(String index, String generation, long asked) {
    PreparedIndex last = known.get(index);
    if (last != null && last.generation.equals(generation)) {
      last.seenAt = asked;
    } else if (last != null && asked - last.seenAt > 0) {
      last.isCurrent = false;
    }
  }

  /** Runs a write once its indices are ready, and were seen a moment ago. */
  public <T> Mono<T> writeTo(Map<String, TableOptions> targets, Supplier<Mono<T>> write) {
    return Mono.defer(() -> generations(targets.keySet().stream().filter(this::isDue).toList()))
        .thenMany(Flux.fromIterable(targets.entrySet()))
        .concatMap(target -> prepare(target.getKey(), target.getValue()))
        .then(
            Mono.using(
                () -> enter(targets.keySet()),
                entered ->
                    entered.stream().allMatch(index -> index.isCurrent)
                        ? write.get()
                        : Mono.error(setUpInProgress("an index")),
                entered -> entered.forEach(Indices::leave)));
  }

  private boolean isDue(String index) {
    PreparedIndex last = known.get(index);
    return last != null && last.isCurrent && System.nanoTime() - last.seenAt > TRUSTED_NANOS;
  }

  private List<PreparedIndex> enter(Set<String> names) {
    List<PreparedIndex> entered = names.stream().map(this::require).toList();
    entered.forEach(index -> index.writers.incrementAndGet());
    return entered;
  }

  private static void leave(PreparedIndex index) {
    index.writtenAt = System.nanoTime();
    index.writers.decrementAndGet();
  }

  private PreparedIndex require(String index) {
    PreparedIndex last = known.get(index);
    if (last == null) {
      throw setUpInProgress("index " + index);
    }
    return last;
  }

  private static UnavailableException setUpInProgress(String index) {
    return new UnavailableException(index + " has been replaced, and is being set up again");
  }

  public Mono<Void> prepare(String index, TableOptions options) {
    return Mono.defer(
        () ->
            isReady(index)
                ? Mono.empty()
                : preparing.computeIfAbsent(
                    index,
                    name ->
                        setUp(index, options)
                            .doOnTerminate(() -> preparing.remove(index))
                            .cache()));
  }

  private Mono<Void> setUp(String index, TableOptions options) {
    boolean isSide = index.equals(StoredGuards.SIDE_INDEX);
    Mono<?> create =
        Mono.defer(() -> isSide ? creation.sideIndex() : creation.target(index, options));
    return find(index, false)
        .switchIfEmpty(create.then(catalog.describe(index)))
        .switchIfEmpty(Mono.error(() -> setUpInProgress("index " + index)))
        .delayUntil(
            found -> isSide ? Mono.empty() : guardMapping.ensure(found, options.unindexed()))
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(index))
        .doOnNext(
            found -> {
              if (!isSide) {
                deleted.users().see(found);
              }
              if (known.size() >= MAX_REMEMBERED) {
                known.values().removeIf(old -> old.writers.get() == 0);
              }
              known.put(index, new PreparedIndex(found));
            })
        .then();
  }

  /** Waits for the writes to the former index, which would give the new one dynamic fields. */
  private Mono<IndexDescription> find(String index, boolean lostRows) {
    PreparedIndex last = known.get(index);
    if (last == null) {
      return deleted.find(index, null, lostRows).doOnSubscribe(s -> onReplaced.accept(index));
    }
    return Mono.fromSupplier(last.writers::get)
        .filter(writers -> writers == 0)
        .repeatWhenEmpty(tries -> tries.delayElements(DRAIN_POLL))
        .flatMap(
            drained -> {
              onReplaced.accept(index);
              boolean justWritten = System.nanoTime() - last.writtenAt < JUST_WRITTEN_NANOS;
              return deleted.find(index, justWritten ? last.generation : null, lostRows);
            });
  }

  /** Stops if the index exists, and would refuse a time in this field or could not search it. */
  public Mono<Void> requireTimeField(String index, String field) {
    return catalog
        .describe(index)
        .onErrorMap(ServerError.class, error -> error.toSetupFailure(index))
        .filter(found -> !found.takesTimeIn(field))
        .flatMap(
            found ->
                Mono.error(
                    new SetupException(
                        "field %s of index %s cannot hold the time of a soft delete. Map it as a date, or give softDelete another name"
                            .formatted(field, index))));
  }

  /** Stops unless each of these can be filled again with the mappings that it had. */
  public Mono<Void> prepareRefill(Set<String> lost) {
    return generations(lost)
        .thenMany(Flux.fromIterable(lost))
        .filter(index -> !isReady(index))
        .concatMap(
            index ->
                find(index, true)
                    .onErrorMap(ServerError.class, error -> error.toSetupFailure(index)))
        .then();
  }
}
