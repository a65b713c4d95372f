package io.cdcsink.internal.engine;

import io.cdcsink.checkpoint.Checkpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** How far earlier runs had come, by the account of several places. */
final class LastKnown {
  private static final BinaryOperator<Checkpoint> LOWER =
      BinaryOperator.minBy(Comparator.comparingLong(known -> known.position().offset()));

  private LastKnown() {}

  /** The lowest for each of the partitions that any account has. */
  static Mono<Map<String, Checkpoint>> lowest(
      Set<String> partitions, Flux<Map<String, Checkpoint>> accounts) {
    return accounts
        .flatMapIterable(Map::entrySet)
        .filter(entry -> partitions.contains(entry.getKey()))
        .collect(HashMap::new, (all, entry) -> all.merge(entry.getKey(), entry.getValue(), LOWER));
  }
}
