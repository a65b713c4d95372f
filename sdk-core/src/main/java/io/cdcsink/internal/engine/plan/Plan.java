package io.cdcsink.internal.engine.plan;

import io.cdcsink.change.Change;
import io.cdcsink.change.Schema;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.format.Format;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.source.database.SourceDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Everything that a pipeline's builder was told. */
public record Plan(
    String name,
    Source source,
    Format format,
    Declared declared,
    List<Step> steps,
    List<Route> routes,
    @Nullable DeadLetterQueue deadLetters,
    DeadLetterLimit deadLetterLimit,
    @Nullable CheckpointStore checkpoints,
    Timing timing,
    MeterRegistry metrics,
    @Nullable SourceDatabase database,
    @Nullable Documents documents) {

  /** A plan with one stage. */
  public Plan(
      String name,
      Source source,
      Format format,
      Declared declared,
      List<Step> steps,
      List<Route> routes,
      @Nullable DeadLetterQueue deadLetters,
      DeadLetterLimit deadLetterLimit,
      @Nullable CheckpointStore checkpoints,
      Timing timing,
      MeterRegistry metrics,
      @Nullable SourceDatabase database) {
    this(
        name,
        source,
        format,
        declared,
        steps,
        routes,
        deadLetters,
        deadLetterLimit,
        checkpoints,
        timing,
        metrics,
        database,
        null);
  }

  /**
   * The second stage. The plan that holds it has the state among its routes, and lacks the sinks
   * that get only documents.
   *
   * @param sinkNames those of both stages, in the pipeline's order
   */
  public record Documents(SecondStage stage, Plan plan, Set<String> sinkNames) {}

  public Plan with(Documents second) {
    return new Plan(
        name,
        source,
        format,
        declared,
        steps,
        routes,
        deadLetters,
        deadLetterLimit,
        checkpoints,
        timing,
        metrics,
        database,
        second);
  }

  /** This stage with the parts that it shares with the other stage of a run. */
  public Plan inRun(
      Source runSource,
      Function<Route, Sink> sinkOf,
      @Nullable DeadLetterQueue queue,
      MeterRegistry registry) {
    List<Route> runRoutes =
        routes.stream()
            .map(r -> new Route(sinkOf.apply(r), r.steps, r.dedupe, r.delivery, r.rules))
            .toList();
    return new Plan(
        name,
        runSource,
        format,
        declared,
        steps,
        runRoutes,
        queue,
        deadLetterLimit,
        checkpoints,
        timing,
        registry,
        database,
        documents);
  }

  /** Like {@link #sinkNames()}, with the sinks that get only documents. */
  public Set<String> allSinkNames() {
    return documents == null ? sinkNames() : documents.sinkNames;
  }

  /** The registry of a pipeline that was given none. It keeps no meter. */
  public static final MeterRegistry NO_METRICS = noMetrics();

  private static MeterRegistry noMetrics() {
    var registry = new CompositeMeterRegistry();
    registry.config().meterFilter(MeterFilter.deny());
    return registry;
  }

  public static Plan of(Planned pipeline) {
    return pipeline.plan;
  }

  /** The change after the pipeline's own steps; null if one drops it. */
  public @Nullable Change shape(Change change) {
    return Step.applyAll(steps, change);
  }

  /** In the pipeline's order. */
  public Set<String> sinkNames() {
    return routes.stream().map(Route::name).collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * One sink, and the steps and settings that apply to that sink alone.
   *
   * @param rules what shapes its rows besides the steps and the sink itself
   */
  public record Route(
      Sink sink, List<Step> steps, boolean dedupe, Delivery delivery, Rule.Source rules) {
    public Route(Sink sink, List<Step> steps, boolean dedupe, Delivery delivery) {
      this(sink, steps, dedupe, delivery, table -> List.of());
    }

    public String name() {
      return sink.name();
    }

    /** The sink's name in outages and in the log. */
    public String component() {
      return "sink " + name();
    }

    /** Goes on from {@link Plan#shape} with this sink's own steps. */
    public @Nullable Change shape(Change change) {
      return Step.applyAll(steps, change);
    }
  }

  /** Facts that the stream does not carry. Keys and types are by table; epochs are in order. */
  public record Declared(
      Map<String, List<String>> keys, Map<String, Schema> types, List<Instant> epochs) {}

  /** How many dead letters, among how many records, are too many. */
  public record DeadLetterLimit(int max, int outOfRecords) {}

  /** The pipeline's own waits. */
  public record Timing(
      Duration checkpointInterval, Duration shutdownTimeout, Duration restartTolerance) {}
}
