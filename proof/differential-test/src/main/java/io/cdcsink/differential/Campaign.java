package io.cdcsink.differential;

import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Runs many seeds, several at once, since a seed spends much of its time waiting. */
final class Campaign {
  private Campaign() {}

  /** Each seed's result, as it ends. */
  static Flux<Result> run(Servers servers, Dialect dialect, LongStream seeds, int parallel) {
    // Threads of their own: the pipelines need the shared ones while a seed waits for them.
    return Flux.using(
        () -> Schedulers.newBoundedElastic(parallel + 1, Integer.MAX_VALUE, "seed"),
        threads ->
            Flux.fromStream(seeds.boxed())
                .flatMap(seed -> run(servers, dialect, seed, threads), parallel),
        Scheduler::dispose);
  }

  private static Mono<Result> run(Servers servers, Dialect dialect, long seed, Scheduler threads) {
    return Mono.fromCallable(
            () -> {
              try (var run = new SeedRun(servers, dialect, seed)) {
                return run.run();
              }
            })
        .onErrorResume(e -> Mono.just(Result.ofError(dialect, seed, e)))
        .subscribeOn(threads);
  }
}
