package io.cdcsink;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.lookup.Lookup;
import io.cdcsink.internal.softdelete.SoftDeleteSink;
import io.cdcsink.internal.softdelete.SoftDeletes;
import io.cdcsink.shape.Filters;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Output;
import io.cdcsink.sink.Sink;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A sink with filters, mappings or settings that apply to it alone, after the pipeline's.
 * Immutable: each method returns a copy.
 */
public final class Branch implements Output {
  private final Sink sink;
  private final Shaping shaping;
  private final boolean dedupe;
  private final @Nullable Delivery delivery;
  private final SoftDeletes softDeletes;

  private Branch(
      Sink sink,
      Shaping shaping,
      boolean dedupe,
      @Nullable Delivery delivery,
      SoftDeletes softDeletes) {
    this.sink = sink;
    this.shaping = shaping;
    this.dedupe = dedupe;
    this.delivery = delivery;
    this.softDeletes = softDeletes;
  }

  /** A branch that has only the pipeline's settings so far. */
  public static Branch to(Sink sink) {
    return new Branch(sink, Shaping.NONE, false, null, SoftDeletes.NONE);
  }

  static Branch of(Output output) {
    if (output instanceof Sink sink) {
      return to(sink);
    } else if (output instanceof Branch branch) {
      return branch;
    }
    throw new IllegalArgumentException("A pipeline's output must be a Sink or a Branch");
  }

  /** Keeps only these tables, each given as "orders" or "public.orders". */
  public Branch tables(String... names) {
    return filter(Filters.tables(names));
  }

  /** See {@link CdcPipeline.Builder#filter}. */
  public Branch filter(Predicate<Change> keep) {
    return new Branch(sink, shaping.then(Step.filter(keep)), dedupe, delivery, softDeletes);
  }

  /** See {@link CdcPipeline.Builder#keepRows}. */
  public Branch keepRows(String table, Predicate<Row> matches) {
    return map(Mappings.forTable(table, Mappings.keepRows(matches)));
  }

  /** See {@link CdcPipeline.Builder#map}. */
  public Branch map(UnaryOperator<Change> mapping) {
    return new Branch(sink, shaping.then(Step.map(mapping)), dedupe, delivery, softDeletes);
  }

  /** See {@link CdcPipeline.Builder#enrich}. */
  public Branch enrich(int concurrency, Function<Change, Mono<Row>> moreColumns) {
    return new Branch(
        sink, shaping.then(new Lookup(moreColumns, concurrency)), dedupe, delivery, softDeletes);
  }

  /**
   * See {@link CdcPipeline.Builder#revision}. This one is for the branch's and its sink's
   * functions.
   */
  public Branch revision(String revision) {
    return new Branch(sink, shaping.revised(revision), dedupe, delivery, softDeletes);
  }

  /**
   * Keeps a table's deleted rows, with their last values and with the source time of the delete in
   * {@code column}. That column is null in every other row. It is set after all filters and
   * mappings. A truncate still removes rows.
   *
   * @param table "orders" or "public.orders"
   * @throws IllegalArgumentException if the sink wants every change, and so keeps no rows
   */
  public Branch softDelete(String table, String column) {
    if (sink.wantsEveryChange()) {
      throw new IllegalArgumentException(
          "softDelete needs a sink that keeps rows, and %s takes every change"
              .formatted(sink.name()));
    }
    return new Branch(sink, shaping, dedupe, delivery, softDeletes.and(table, column));
  }

  /** See {@link CdcPipeline.Builder#dedupe}. */
  public Branch dedupe() {
    return new Branch(sink, shaping, true, delivery, softDeletes);
  }

  /** Default: the pipeline's. */
  public Branch delivery(Delivery ownDelivery) {
    return new Branch(sink, shaping, dedupe, ownDelivery, softDeletes);
  }

  /** The state commits once for each batch, so its batches are large. */
  static Branch toState(SecondStage stage) {
    Delivery large = Delivery.defaults().withBatch(10_000, 8 << 20).withBuffer(40_000, 32 << 20);
    return new Branch(
        stage.state(),
        new Shaping(stage.stateSteps(), List.of(), null),
        false,
        large,
        SoftDeletes.NONE);
  }

  /** The pipeline's look-ups ran before the join. Its redactions still cover the branch's. */
  Plan.Route documentRoute(Shaping shared, @Nullable Delivery ofPipeline) {
    var beforeJoin = new Shaping(shared.steps(), List.of(), null);
    return new Plan.Route(
        beforeJoin.wrap(innerSink(), shaping, null),
        steps(),
        false,
        deliveryOr(ofPipeline),
        table -> Shaping.NONE.otherRules(shaping, table));
  }

  Plan.Route route(
      Shaping shared,
      @Nullable Lookup completion,
      boolean dedupeAll,
      @Nullable Delivery ofPipeline) {
    return new Plan.Route(
        shared.wrap(innerSink(), shaping, completion),
        steps(),
        dedupe || dedupeAll,
        deliveryOr(ofPipeline),
        table -> shared.otherRules(shaping, table));
  }

  private Delivery deliveryOr(@Nullable Delivery ofPipeline) {
    Delivery chosen =
        requireNonNullElse(delivery, requireNonNullElse(ofPipeline, sink.defaultDelivery()));
    return sink.wantsOneLane() ? chosen.withLanes(1) : chosen;
  }

  private Sink innerSink() {
    return softDeletes.isEmpty() ? sink : new SoftDeleteSink(sink, softDeletes);
  }

  private List<Step> steps() {
    return softDeletes.isEmpty()
        ? shaping.steps()
        : Stream.concat(shaping.steps().stream(), Stream.of(Step.map(softDeletes))).toList();
  }
}
