package io.cdcsink.internal.lookup;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.check.Finding;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Staging;
import io.cdcsink.source.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A sink that is another in all but its writes. */
public abstract class ForwardingSink implements Sink {
  protected final Sink sink;

  protected ForwardingSink(Sink sink) {
    this.sink = sink;
  }

  /** The look-ups that {@code wrapped} has, around another sink. */
  public static Sink rewrap(Sink wrapped, Sink other) {
    if (wrapped instanceof EnrichingSink enriching) {
      return enriching.around(rewrap(enriching.sink, other));
    }
    return wrapped instanceof CompletingSink completing
        ? completing.around(rewrap(completing.sink, other))
        : other;
  }

  /** A change to write, or why there is none. */
  record Prepared(Change change, @Nullable CdcException failure) {}

  /** Writes the changes that have not failed, and answers for all of them, in order. */
  final Mono<List<Outcome>> writePrepared(List<Prepared> prepared) {
    Map<List<Object>, CdcException> failedKeys = new HashMap<>();
    List<@Nullable CdcException> failures = new ArrayList<>();
    List<Change> ready = new ArrayList<>();
    for (Prepared next : prepared) {
      // A change must not overtake a failed one of its key.
      List<Object> key = List.of(next.change.table(), next.change.key());
      if (next.failure != null) {
        failedKeys.putIfAbsent(key, next.failure);
      }
      CdcException earlier = failedKeys.get(key);
      failures.add(next.failure != null || earlier == null ? next.failure : behind(earlier));
      if (earlier == null) {
        ready.add(next.change);
      }
    }
    Mono<List<Outcome>> written =
        ready.isEmpty() ? Mono.just(List.of()) : sink.write(new Batch(ready));
    return written
        .filter(outcomes -> outcomes.size() == ready.size())
        .map(List::iterator)
        .map(
            outcomes ->
                failures.stream()
                    .map(failure -> failure == null ? outcomes.next() : Outcome.failed(failure))
                    .toList());
  }

  private static CdcException behind(CdcException earlier) {
    return earlier instanceof BadChangeException
        ? new RetryLaterException("an earlier change to its key failed")
        : earlier;
  }

  @Override
  public final String name() {
    return sink.name();
  }

  @Override
  public final boolean wantsEveryChange() {
    return sink.wantsEveryChange();
  }

  @Override
  public final Map<String, String> settings(Table table) {
    return sink.settings(table);
  }

  @Override
  public final boolean refusesUnknownTypes() {
    return sink.refusesUnknownTypes();
  }

  @Override
  public final boolean wantsOneLane() {
    return sink.wantsOneLane();
  }

  @Override
  public final Delivery defaultDelivery() {
    return sink.defaultDelivery();
  }

  @Override
  public Mono<Void> open(Source source) {
    return sink.open(source);
  }

  @Override
  public Flux<Finding> check(Source source, List<Change> samples) {
    return sink.check(source, samples);
  }

  @Override
  public Mono<Void> open() {
    return sink.open();
  }

  @Override
  public final Mono<Void> truncate(Change truncate) {
    return sink.truncate(truncate);
  }

  @Override
  public final Mono<Void> checkSoftDelete(Change change, String column) {
    return sink.checkSoftDelete(change, column);
  }

  @Override
  public @Nullable Copy copy() {
    return sink.copy();
  }

  @Override
  public @Nullable Marks marks() {
    return sink.marks();
  }

  @Override
  public final @Nullable Staging staging() {
    return sink.staging();
  }

  @Override
  public final @Nullable Duration retention() {
    return sink.retention();
  }

  @Override
  public Mono<Void> close() {
    return sink.close();
  }
}
