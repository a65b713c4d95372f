package io.cdcsink;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.Plan;
import io.cdcsink.internal.engine.Step;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.PerTable;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sink with filters, mappings or settings that apply to it alone, after the pipeline's.
 * Immutable: each method returns a copy.
 */
public final class Branch {
  private final Sink sink;
  private final List<Step> steps;
  private final boolean dedupe;
  private final @Nullable Delivery delivery;

  private Branch(Sink sink, List<Step> steps, boolean dedupe, @Nullable Delivery delivery) {
    this.sink = sink;
    this.steps = steps;
    this.dedupe = dedupe;
    this.delivery = delivery;
  }

  public static Branch to(Sink sink) {
    return new Branch(sink, List.of(), false, null);
  }

  /** Keeps only these tables, each given as "orders" or "public.orders". */
  public Branch tables(String... names) {
    List<String> wanted = List.of(names);
    var isWanted = new PerTable<>(table -> wanted.stream().anyMatch(table::isCalled));
    return filter(change -> isWanted.get(change.table()));
  }

  /** See {@link CdcPipeline.Builder#filter}. */
  public Branch filter(Predicate<Change> keep) {
    return then(Step.filter(keep));
  }

  /** See {@link CdcPipeline.Builder#map}. */
  public Branch map(UnaryOperator<Change> mapping) {
    return then(Step.map(mapping));
  }

  /** See {@link CdcPipeline.Builder#dedupe}. */
  public Branch dedupe() {
    return new Branch(sink, steps, true, delivery);
  }

  /** Default: the pipeline's. */
  public Branch delivery(Delivery ownDelivery) {
    return new Branch(sink, steps, dedupe, ownDelivery);
  }

  private Branch then(Step step) {
    return new Branch(
        sink, Stream.concat(steps.stream(), Stream.of(step)).toList(), dedupe, delivery);
  }

  Plan.Route route(boolean dedupeAll, Delivery defaultDelivery) {
    return new Plan.Route(
        sink, steps, dedupe || dedupeAll, requireNonNullElse(delivery, defaultDelivery));
  }
}
