package io.cdcsink.internal.shared;

import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** Narrows a failed batch down to the items that are to blame, by trying each half alone. */
public final class Bisection {
  private Bisection() {}

  /** The two halves of two or more items, in order. */
  public static <T> List<List<T>> halves(List<T> items) {
    int middle = items.size() / 2;
    return List.of(items.subList(0, middle), items.subList(middle, items.size()));
  }

  /**
   * Retries a failed batch half by half, in order. {@code retry} calls this method again if its
   * half fails too, and {@code blame} answers for an item that has failed alone.
   */
  public static <T, R> Flux<R> retry(
      List<T> failed,
      Function<List<T>, ? extends Publisher<R>> retry,
      Function<T, ? extends Publisher<R>> blame) {
    return failed.size() == 1
        ? Flux.defer(() -> blame.apply(failed.get(0)))
        : Flux.fromIterable(halves(failed)).concatMap(retry, 0);
  }
}
