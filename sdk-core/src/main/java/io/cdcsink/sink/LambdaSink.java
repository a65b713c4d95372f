package io.cdcsink.sink;

import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A sink whose batches succeed or fail whole. */
record LambdaSink(
    String name, boolean wantsEveryChange, Function<Batch, ? extends Publisher<?>> writer)
    implements Sink {
  static Function<Batch, Publisher<?>> offloading(BlockingWriter writer) {
    return batch ->
        Mono.fromRunnable(() -> writer.accept(batch)).subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Flux.from(writer.apply(batch)).then(Mono.just(batch.allApplied()));
  }
}
