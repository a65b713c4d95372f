package io.cdcsink.internal.tools;

import io.cdcsink.change.Change;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.format.Format;
import io.cdcsink.internal.engine.Run;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.lookup.ObservedSink;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.Source;
import io.cdcsink.status.RunSummary;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * A run of a pipeline's own shaping and sinks over other records, such as its dead letters. It
 * keeps no checkpoint, and dedupes nothing.
 *
 * @param format gives changes that have their declared keys, types and epochs already
 * @param isFor whether a sink, by name, is to get a change
 * @param observers for each sink's name, a listener to its outcomes, which may block
 */
public record SideRun(
    Source source,
    Format format,
    List<SinkView> sinks,
    BiPredicate<String, Change> isFor,
    Function<String, BiConsumer<Change, Outcome>> observers,
    DeadLetterQueue failures) {
  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(200);

  /** Blocks until the source has ended, and tells {@code progress} how many records are read. */
  public RunSummary run(PipelineView pipeline, LongConsumer progress) {
    Run run = Run.start(plan(pipeline.plan));
    Mono<RunSummary> ending = run.completion();
    RunSummary summary = null;
    while (summary == null) {
      progress.accept(run.summary().records());
      summary = ending.timeout(PROGRESS_INTERVAL, Mono.empty()).block();
    }
    return summary;
  }

  private Plan plan(Plan own) {
    return new Plan(
        own.name(),
        source,
        format,
        new Plan.Declared(Map.of(), Map.of(), List.of()),
        own.steps(),
        sinks.stream().map(sink -> observed(sink.route)).toList(),
        failures,
        new Plan.DeadLetterLimit(Integer.MAX_VALUE, 1),
        null,
        own.timing(),
        Plan.NO_METRICS,
        null);
  }

  private Plan.Route observed(Plan.Route route) {
    Step own = Step.filter(change -> isFor.test(route.name(), change));
    return new Plan.Route(
        new ObservedSink(route.sink(), observers.apply(route.name())),
        Stream.concat(Stream.of(own), route.steps().stream()).toList(),
        false,
        route.delivery());
  }
}
