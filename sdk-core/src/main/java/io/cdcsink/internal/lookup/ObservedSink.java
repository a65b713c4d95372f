package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.function.BiConsumer;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Tells an observer, which may block, each change's outcome. */
public final class ObservedSink extends ForwardingSink {
  private final BiConsumer<Change, Outcome> observer;

  public ObservedSink(Sink sink, BiConsumer<Change, Outcome> observer) {
    super(sink);
    this.observer = observer;
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return sink.write(batch)
        .publishOn(Schedulers.boundedElastic())
        .doOnNext(
            outcomes -> {
              for (int i = 0; i < Math.min(outcomes.size(), batch.changes().size()); i++) {
                observer.accept(batch.changes().get(i), outcomes.get(i));
              }
            });
  }
}
