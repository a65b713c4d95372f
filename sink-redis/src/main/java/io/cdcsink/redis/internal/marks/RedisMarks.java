package io.cdcsink.redis.internal.marks;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.guard.GuardKeys;
import io.cdcsink.sink.Marks;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps each mark in one slot of every primary. The mark in slot 0 lists those slots, so the marks
 * are found wherever their slots have moved, and a new primary is not taken for a flushed one.
 */
public final class RedisMarks implements Marks {
  private static final int FIRST_SLOT = 0;

  private final Connection connection;
  private final Function<Session, Mono<Void>> afterWrite;
  private final AtomicReference<CompletableFuture<Void>> lastWrite =
      new AtomicReference<>(CompletableFuture.completedFuture(null));

  public RedisMarks(Connection connection, Function<Session, Mono<Void>> afterWrite) {
    this.connection = connection;
    this.afterWrite = afterWrite;
  }

  /** The marks in slot 0, and those in each of the other slots that they list. */
  private record SlotMarks(
      Map<String, StoredMark> first, Map<Integer, Map<String, StoredMark>> rest) {

    List<Map<String, String>> parts() {
      return Stream.concat(Stream.of(FIRST_SLOT), rest.keySet().stream()).map(this::part).toList();
    }

    private Map<String, String> part(int slot) {
      Map<String, String> part = new HashMap<>();
      first.forEach(
          (name, mark) -> {
            StoredMark stored =
                mark.slots().contains(slot) ? rest.getOrDefault(slot, first).get(name) : mark;
            if (stored != null) {
              part.put(name, stored.text());
            }
          });
      return part;
    }

    /** The marks that a primary lacks since slots have moved, and that show no loss. */
    Map<String, String> toSpread(Session session) {
      List<Map<String, String>> parts = parts();
      return first.entrySet().stream()
          .filter(e -> !session.reachesEveryPrimary(e.getValue().slots()))
          .filter(e -> parts.stream().allMatch(p -> e.getValue().text().equals(p.get(e.getKey()))))
          .collect(toMap(Map.Entry::getKey, e -> e.getValue().text()));
    }
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return connection
        .use(
            session ->
                read(session, names)
                    .delayUntil(
                        found ->
                            found.toSpread(session).isEmpty()
                                ? Mono.empty()
                                : spread(session, names)))
        .map(SlotMarks::parts)
        .single();
  }

  @Override
  public Mono<List<Map<String, String>>> peek(Set<String> names) {
    return connection.use(session -> read(session, names)).map(SlotMarks::parts).single();
  }

  /** An idle source moves no mark, so a new primary would otherwise never get one. */
  private Mono<Void> spread(Session session, Set<String> names) {
    return inTurn(read(session, names).flatMap(found -> write(session, found.toSpread(session))));
  }

  private static Mono<SlotMarks> read(Session session, Set<String> names) {
    List<String> ordered = List.copyOf(names);
    return read(session, ordered, FIRST_SLOT)
        .zipWhen(
            first ->
                Flux.fromIterable(otherSlots(first))
                    .flatMap(slot -> read(session, ordered, slot).map(m -> Map.entry(slot, m)))
                    .collectMap(Map.Entry::getKey, Map.Entry::getValue),
            SlotMarks::new);
  }

  private static Set<Integer> otherSlots(Map<String, StoredMark> first) {
    return first.values().stream()
        .flatMap(mark -> mark.slots().stream())
        .filter(slot -> slot != FIRST_SLOT)
        .collect(toSet());
  }

  private static Mono<Map<String, StoredMark>> read(Session session, List<String> names, int slot) {
    return Mono.defer(() -> session.commands().mget(keys(names, slot)).collectList())
        .map(
            values -> {
              Map<String, StoredMark> marks = new HashMap<>();
              for (int i = 0; i < names.size(); i++) {
                String name = names.get(i);
                values
                    .get(i)
                    .optional()
                    .flatMap(StoredMark::read)
                    .ifPresent(m -> marks.put(name, m));
              }
              return marks;
            });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return connection
        .use(session -> inTurn(write(session, marks)).then(afterWrite.apply(session)))
        .then();
  }

  /** Slot 0 comes last, so that it never lists a slot that has yet to get its mark. */
  private static Mono<Void> write(Session session, Map<String, String> marks) {
    if (marks.isEmpty()) {
      return Mono.empty();
    }
    List<Integer> slots = session.slotOfEachPrimary();
    Function<Integer, Mono<String>> writeIn =
        slot -> {
          var values = new IdentityHashMap<byte[], byte[]>();
          marks.forEach(
              (name, text) ->
                  values.put(GuardKeys.markOf(name, slot), new StoredMark(slots, text).toBytes()));
          return session.commands().mset(values);
        };
    return Flux.fromIterable(slots)
        .filter(slot -> slot != FIRST_SLOT)
        .flatMap(writeIn)
        .then(Mono.defer(() -> writeIn.apply(FIRST_SLOT)))
        .then();
  }

  /** One write at a time, so that spreading a mark cannot undo a newer one. */
  private Mono<Void> inTurn(Mono<Void> write) {
    return Mono.defer(
        () -> {
          var ended = new CompletableFuture<Void>();
          CompletableFuture<Void> before =
              lastWrite.getAndUpdate(last -> last.runAfterBoth(ended, () -> {}));
          return Mono.fromFuture(before, true).then(write).doFinally(end -> ended.complete(null));
        });
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return connection
        .use(
            session ->
                Flux.fromIterable(session.slotOfEachPrimary())
                    .flatMap(slot -> session.commands().del(keys(List.copyOf(names), slot))))
        .then();
  }

  @Override
  public Mono<String> generation() {
    return connection.use(Session::generation).single();
  }

  private static byte[][] keys(List<String> names, int slot) {
    return names.stream().map(name -> GuardKeys.markOf(name, slot)).toArray(byte[][]::new);
  }
}
