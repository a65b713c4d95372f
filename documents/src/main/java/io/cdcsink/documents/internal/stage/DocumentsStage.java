package io.cdcsink.documents.internal.stage;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.DefinitionCheck;
import io.cdcsink.documents.internal.definition.Limits;
import io.cdcsink.documents.internal.definition.Part;
import io.cdcsink.documents.internal.state.Keys;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.documents.internal.store.Store;
import io.cdcsink.documents.internal.write.StateSink;
import io.cdcsink.internal.engine.plan.FirstStage;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.stage.DocumentStage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** One pipeline's documents. */
public final class DocumentsStage implements SecondStage {
  private final Definition definition;
  private final List<Step> pipelineSteps;
  private final Limits limits;
  private final State state;
  private final StateSink sink;
  private volatile Runnable afterWrite = () -> {};

  private DocumentsStage(
      Definition definition, State state, Limits limits, List<Step> pipelineSteps) {
    this.definition = definition;
    this.state = state;
    this.limits = limits;
    this.pipelineSteps = pipelineSteps;
    sink = new StateSink(state, limits, () -> afterWrite.run());
  }

  public static DocumentStage factory(
      Definition definition, Function<String, Store> storeOfPipeline, Limits limits) {
    Factory factory =
        (pipeline, steps) ->
            new DocumentsStage(
                definition,
                new State(storeOfPipeline.apply(pipeline), pipeline, definition),
                limits,
                steps);
    return factory;
  }

  @Override
  public Set<String> documents() {
    return definition.roots().stream()
        .map(root -> root.name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public Set<String> tables() {
    return definition.parts().stream()
        .map(part -> part.table)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public Sink state() {
    return sink;
  }

  @Override
  public List<Step> stateSteps() {
    return List.of(
        DefinitionCheck.tablesOf(definition), new DefinitionCheck(definition, pipelineSteps));
  }

  @Override
  public Plan plan(Plan first, List<Plan.Route> routes) {
    Plan plain = plan(first, routes, null);
    return plan(first, routes, new StateCheckpoints(state, Revisions.of(plain), plain.sinkNames()));
  }

  private Plan plan(Plan first, List<Plan.Route> routes, @Nullable CheckpointStore checkpoints) {
    return new Plan(
        first.name(),
        assignments -> {
          throw new IllegalStateException("Documents are rendered only by a run of both stages");
        },
        DocumentRecord.FORMAT,
        new Plan.Declared(Map.of(), Map.of(), List.of()),
        List.of(DocumentRecord::unlessFailed),
        routes.stream().map(this::withShortBuffer).toList(),
        first.deadLetters(),
        first.deadLetterLimit(),
        checkpoints,
        first.timing(),
        first.metrics(),
        new StateDatabase(state, definition, limits));
  }

  /** Documents wait in the state, where a new change can pass a large fan-out and repeats merge. */
  private Plan.Route withShortBuffer(Plan.Route route) {
    Delivery own = route.delivery();
    int records = Math.min(own.bufferRecords(), 2 * own.lanes() * limits.page());
    return new Plan.Route(
        route.sink(),
        route.steps(),
        route.dedupe(),
        own.withBuffer(records, own.bufferBytes()),
        route.rules());
  }

  @Override
  public Rendering begin(
      FirstStage first, LongPredicate hasFinished, Scheduler clock, Supplier<String> newId) {
    state.beginRun();
    var source = new DocumentSource(state, limits, first, hasFinished, clock, newId);
    afterWrite = source::wake;
    return source;
  }

  @Override
  public boolean isDocument(DeadLetter letter) {
    return DocumentRecord.isDocument(letter.records().get(0).record());
  }

  @Override
  public Mono<Void> renderAgain(List<DeadLetter> letters) {
    return state.whileOpen(
        state.update(
            view -> {
              for (DeadLetter letter : letters) {
                Change change = letter.change();
                for (Part root : definition.roots()) {
                  if (change != null && change.table().name().equals(root.name)) {
                    view.markDirty(Keys.root(root, Keys.token(change.key().id())));
                  }
                }
              }
            }));
  }

  /** The pipeline is stopped and about to be refilled, so its definition may be a new one. */
  @Override
  public Mono<Void> forget(List<Table> tables) {
    return Mono.fromRunnable(state::beginRun)
        .then(state.whileOpen(Flux.fromIterable(tables).concatMap(sink::forget).then()));
  }
}
