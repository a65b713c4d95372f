package io.cdcsink.benchmark.worker;

import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.List;
import reactor.core.publisher.Mono;

/** Writes as another sink does, and offers no marks. */
record UnmarkedSink(Sink sink) implements Sink {
  @Override
  public Mono<Void> open() {
    return sink.open();
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return sink.write(batch);
  }

  @Override
  public Mono<Void> close() {
    return sink.close();
  }
}
