package io.cdcsink.internal.tools;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.engine.delivery.Staleness;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.lookup.EnrichingSink;
import io.cdcsink.internal.lookup.ForwardingSink;
import io.cdcsink.internal.marks.MarkStore;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.sink.Staging;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One of a pipeline's sinks, with the shaping that applies to that sink alone. Immutable. */
public final class SinkView {
  final Plan.Route route;
  private final Plan plan;
  private final Revision revision;

  SinkView(Plan plan, Revision revision, Plan.Route route) {
    this.plan = plan;
    this.revision = revision;
    this.route = route;
  }

  public static List<String> names(Collection<SinkView> sinks) {
    return sinks.stream().map(SinkView::name).toList();
  }

  public String name() {
    return route.name();
  }

  /** The sink as a run calls it, with its look-ups. */
  public Sink sink() {
    return route.sink();
  }

  /** Whether sending a change twice could repeat an effect. */
  public boolean isOnceOnly() {
    return MarkStore.isOnceOnly(sink());
  }

  /** This sink's shaping and look-ups in front of another sink. */
  public SinkView writingTo(Sink other) {
    Sink wrapped = ForwardingSink.rewrap(sink(), other);
    return new SinkView(
        plan,
        revision,
        new Plan.Route(wrapped, route.steps(), route.dedupe(), delivery(), route.rules()));
  }

  /** Goes on from {@link PipelineView#shape}, with a delete in place of a swept row's change. */
  public Shaped shape(Change change, SweptRows swept) {
    return shape(swept.sweeps.apply(change, route::shape));
  }

  public Delivery delivery() {
    return route.delivery();
  }

  /** For a commit of staged changes, as a run would check them. */
  public Staging.VersionCheck versionCheck() {
    return new Staleness(plan.timing().restartTolerance());
  }

  /** False if the sink is known to get none of the table's changes. */
  public boolean takes(Table table) {
    return revision.isSentTo(name(), table);
  }

  /** A text that changes with any setting that shapes the table's rows in this sink. */
  public String settings(Table table) {
    return String.valueOf(revision.digestsBySink(table, "").get(name()));
  }

  /** Null if the sink keeps none. Ask once, before the sink is opened. */
  public @Nullable SinkMarks marks() {
    Marks marks = sink().marks();
    return marks == null
        ? null
        : new SinkMarks(plan, new MarkStore(plan.name(), sink(), marks, this::takes));
  }

  /** Goes on from {@link PipelineView#shape}. */
  public Shaped shape(Change change) {
    return Shaped.by(route::shape, change);
  }

  /** The shaped changes with the columns that a write would look up now. */
  public Mono<List<Change>> enrich(List<Change> shaped) {
    return EnrichingSink.enrich(route.sink(), shaped).collectList();
  }

  /** Writes a batch, and sorts the sink's exceptions as a run does. */
  public Mono<List<Outcome>> write(List<Change> shaped) {
    return Loop.safely(() -> route.sink().write(new Batch(shaped))).onErrorMap(Failures::ofWrite);
  }

  /** The failure's message with no full stop, to build a sentence around. */
  public static String reason(RuntimeException failure) {
    return Failures.reason(Failures.ofIo(failure));
  }
}
