package io.cdcsink.postgres.internal.row;

import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.catalog.RowKey;
import io.cdcsink.postgres.internal.state.CanonicalKeys;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives all the spellings of a key one guard, such as User7 and user7 in a citext column. Only the
 * server knows which are equal, so it is asked once for each batch unless the key is plain.
 */
public final class GuardKeys {
  /** A key change's delete goes before its insert. */
  private static final Comparator<RowWrite> OLDEST_FIRST =
      Comparator.comparing(RowWrite::version)
          .thenComparing(write -> write.change().after() != null);

  private GuardKeys() {}

  /** The writes, each under its canonical key. The writes of one target keep their order. */
  public static Mono<List<RowWrite>> assign(Session session, List<RowWrite> writes) {
    return Flux.fromIterable(Groups.by(writes, RowWrite::target).entrySet())
        .concatMap(group -> assign(session, group.getKey().key(), group.getValue()))
        .flatMapIterable(keyed -> keyed)
        .collectList();
  }

  private static Mono<List<RowWrite>> assign(Session session, RowKey key, List<RowWrite> writes) {
    return key.isPlain()
        ? Mono.just(writes)
        : CanonicalKeys.of(session, key, writes.stream().map(RowWrite::guardKey).toList())
            .map(
                keys ->
                    writes.stream().map(one -> one.guardedBy(keys.apply(one.guardKey()))).toList());
  }

  /** Splits a batch so that no round has two writes of one guard, and each guard's are in order. */
  public static List<List<RowWrite>> inRounds(List<RowWrite> writes) {
    Set<RowWrite.GuardId> seen = new HashSet<>(2 * writes.size());
    if (writes.stream().allMatch(write -> seen.add(write.guardId()))) {
      return List.of(writes);
    }
    Map<RowWrite.GuardId, Integer> taken = new HashMap<>();
    List<RowWrite> sorted = writes.stream().sorted(OLDEST_FIRST).toList();
    return List.copyOf(
        Groups.by(sorted, write -> taken.merge(write.guardId(), 1, Integer::sum)).values());
  }
}
