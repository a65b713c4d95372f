package io.cdcsink.source;

import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;

/** Turns a publisher's pushes into pages, holding at most {@link #PREFETCH} records. */
final class FluxReader extends BaseSubscriber<SourceRecord> implements SourceReader {
  private static final String PARTITION = "flux";
  private static final int PREFETCH = 64;

  private final LongFunction<? extends Publisher<SourceRecord>> recordsFrom;
  private final Assignments assignments;
  private volatile boolean subscribed;

  // Guarded by this.
  private List<SourceRecord> arrived = new ArrayList<>();
  private @Nullable MonoSink<List<Page>> waiting;
  private @Nullable Throwable failure;
  private boolean ended;

  FluxReader(LongFunction<? extends Publisher<SourceRecord>> recordsFrom, Assignments assignments) {
    this.recordsFrom = recordsFrom;
    this.assignments = assignments;
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    Mono<List<Page>> next = Mono.create(sink -> update(() -> waiting = sink));
    return subscribed ? next : subscribe().then(next);
  }

  private Mono<?> subscribe() {
    return assignments
        .assign(List.of(new Partition(PARTITION, "", null)))
        .doOnNext(
            starts -> {
              subscribed = true;
              long offset = starts.getOrDefault(PARTITION, Position.at(0)).offset();
              // Off the engine's thread, since a user's publisher may block.
              Flux.defer(() -> recordsFrom.apply(offset))
                  .subscribeOn(Schedulers.boundedElastic())
                  .subscribe(this);
            });
  }

  @Override
  protected void hookOnSubscribe(Subscription subscription) {
    request(PREFETCH);
  }

  @Override
  protected void hookOnNext(SourceRecord record) {
    update(() -> arrived.add(record));
  }

  @Override
  protected void hookOnComplete() {
    update(() -> ended = true);
  }

  @Override
  protected void hookOnError(Throwable error) {
    update(() -> failure = error);
  }

  private synchronized void update(Runnable event) {
    event.run();
    MonoSink<List<Page>> reader = waiting;
    if (reader == null || (arrived.isEmpty() && failure == null && !ended)) {
      return;
    }
    waiting = null;
    if (!arrived.isEmpty()) {
      List<SourceRecord> records = arrived;
      arrived = new ArrayList<>();
      long next = records.get(records.size() - 1).offset() + 1;
      reader.success(List.of(new Page(PARTITION, records, Position.at(next))));
      request(records.size());
    } else if (failure != null) {
      reader.error(
          new SetupException(
              "The source's publisher failed with %s. Retry it there, with retryWhen, if it can go on."
                  .formatted(failure.getClass().getName()),
              failure));
    } else {
      reader.success();
    }
  }

  @Override
  public Mono<Void> close() {
    return Mono.fromRunnable(this::cancel);
  }
}
