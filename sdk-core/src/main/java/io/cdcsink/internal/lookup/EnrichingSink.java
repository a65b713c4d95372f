package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Adds looked-up columns to each new row just before it is written. */
public final class EnrichingSink extends ForwardingSink {
  private final Lookup lookup;

  public EnrichingSink(Sink sink, Lookup lookup) {
    super(sink);
    this.lookup = lookup;
  }

  Sink around(Sink other) {
    return new EnrichingSink(other, lookup);
  }

  @Override
  public Mono<List<Outcome>> write(Batch batch) {
    return Flux.fromIterable(batch.changes())
        .flatMapSequential(this::enrich, lookup.concurrency())
        .collectList()
        .flatMap(this::writePrepared);
  }

  /** The changes as this sink, and any that it wraps, would write them now. */
  public static Flux<Change> enrich(Sink sink, List<Change> changes) {
    if (!(sink instanceof ForwardingSink forwarding)) {
      return Flux.fromIterable(changes);
    }
    Flux<Change> own = Flux.fromIterable(changes);
    if (sink instanceof EnrichingSink enriching) {
      own =
          own.flatMapSequential(enriching::enrich, enriching.lookup.concurrency())
              .map(Prepared::change);
    }
    return own.collectList().flatMapMany(enriched -> enrich(forwarding.sink, enriched));
  }

  private Mono<Prepared> enrich(Change change) {
    Mono<Row> extra =
        change.after() == null || change.isSoftDelete() ? Mono.empty() : lookup.call(change);
    return extra
        .map(change::withColumns)
        .defaultIfEmpty(change)
        .map(enriched -> new Prepared(enriched, null))
        // An outage fails the batch, so that the rest of it does not call a service that is down.
        .onErrorResume(
            e -> e instanceof CdcException && !(e instanceof UnavailableException),
            e -> Mono.just(new Prepared(change, (CdcException) e)));
  }
}
