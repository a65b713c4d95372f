package io.cdcsink.internal.engine;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.sink.Outcome;
import java.util.List;
import reactor.core.publisher.Mono;

/**
 * Keeps partial changes from a destination that has gone back. Merged into an older row, one would
 * raise the guard above the lost changes, whose columns would then stay wrong. And one that finds
 * no row there is not a dead letter.
 */
final class MergeCheck {
  private MergeCheck() {}

  static Mono<List<Outcome>> around(
      Mono<List<Outcome>> write, MarkKeeper keeper, List<PartitionMark> marks) {
    Mono<Void> check =
        Mono.defer(() -> keeper.isUnchanged(marks))
            .flatMap(
                unchanged ->
                    unchanged
                        ? Mono.empty()
                        : Mono.error(
                            new UnavailableException(
                                "it may have lost rows, and is being checked")));
    return check
        .then(write.onErrorResume(error -> check.then(Mono.error(error))))
        .delayUntil(
            outcomes ->
                outcomes.stream().anyMatch(Outcome.Failed.class::isInstance)
                    ? check
                    : Mono.empty());
  }
}
