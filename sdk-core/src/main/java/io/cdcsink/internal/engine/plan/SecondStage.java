package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Table;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.source.database.SourceDatabase;
import io.cdcsink.stage.DocumentStage;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The seam for joined documents. The first stage writes the source's rows into a state, which is a
 * sink like any other. The second stage is another run of the engine, whose source renders
 * documents from that state. No method blocks.
 */
public interface SecondStage {
  /** The state's name among the first stage's sinks. */
  String STATE = "document-state";

  /** The definitions, before they belong to a pipeline. */
  interface Factory extends DocumentStage {
    /** {@code steps} are the pipeline's own, which shape rows before the state. */
    SecondStage create(String pipeline, List<Step> steps);
  }

  /** The tables that the second stage gives to sinks. */
  Set<String> documents();

  /** The source tables that the documents are made of, as the user wrote them. */
  Set<String> tables();

  Sink state();

  /** The filters and checks between the pipeline's own steps and the state. */
  List<Step> stateSteps();

  /** The second stage's plan. Only a run gives it a source that can be read. */
  Plan plan(Plan first, List<Plan.Route> routes);

  /**
   * Begins a run, before any of its connections is opened.
   *
   * @param hasFinished whether every sink has finished the documents before an offset
   */
  Rendering begin(
      FirstStage first, LongPredicate hasFinished, Scheduler clock, Supplier<String> newId);

  /** The second stage in one run. */
  interface Rendering extends Source {
    /** Completes when the state has taken note of the documents that a sink's guards refused. */
    Mono<Void> answered(List<Outcome> outcomes);

    /** Completes when the sinks have every document that waited at subscription. */
    Mono<Void> delivered();
  }

  /**
   * The second stage's source database, whose tables are the documents as the state joins them now.
   * So the tools compare, fill and rebuild documents as they do any table.
   */
  interface Joins extends SourceDatabase {
    /** False if the sinks may hold newer rows than the state, which must then not be read. */
    Mono<Boolean> hasCaughtUp();

    /** Completes when a run that has begun to catch up has done so. */
    Mono<Void> caughtUp();

    /** For a stopped pipeline whose state has just been filled from the source database. */
    Mono<Void> markCaughtUp();

    /** Like {@link Rendering#delivered()}, for a run in any process. */
    Mono<Void> delivered();
  }

  /** Whether the letter stands for a document, and not for a record of the source. */
  boolean isDocument(DeadLetter letter);

  /** For tools: has the letters' documents rendered again, by a run now or later. */
  Mono<Void> renderAgain(List<DeadLetter> letters);

  /** For tools: removes these tables' rows and guards from the state, which the log will refill. */
  Mono<Void> forget(List<Table> tables);
}
