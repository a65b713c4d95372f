package io.cdcsink;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.CdcException;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.internal.database.DatabaseRows;
import io.cdcsink.internal.engine.Run;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Planned;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.plan.StageRoutes;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.engine.stages.TwoStages;
import io.cdcsink.internal.lookup.Lookup;
import io.cdcsink.internal.names.CheckedFormat;
import io.cdcsink.internal.names.UsesNames;
import io.cdcsink.internal.shared.Arguments;
import io.cdcsink.shape.Filters;
import io.cdcsink.shape.Mappings;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Output;
import io.cdcsink.sink.Sink;
import io.cdcsink.source.Source;
import io.cdcsink.source.database.SourceDatabase;
import io.cdcsink.stage.DocumentStage;
import io.cdcsink.status.RunSummary;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Reads a change stream and keeps copies of it correct.
 *
 * <pre>{@code
 * CdcPipeline.from(source).dedupe().to(esSink).run().block();
 * }</pre>
 *
 * <p>By default the format is recognised from each record, nothing is deduplicated before the
 * guards, and a change that cannot be applied stops the run. Immutable. It can be run again once a
 * run has ended.
 */
public final class CdcPipeline extends Planned {

  private final @Nullable Scheduler scheduler;

  private CdcPipeline(Plan plan, @Nullable Scheduler scheduler) {
    super(plan);
    this.scheduler = scheduler;
  }

  /** Begins a pipeline. Nothing connects until it is run. */
  public static Builder from(Source source) {
    return new Builder(source);
  }

  /**
   * Runs on subscription. Completes when a bounded source has ended and all is committed, or fails
   * with a {@link CdcException}. Cancelling stops the run, which drains in the background.
   */
  public Mono<RunSummary> run() {
    return Mono.defer(
        () -> {
          RunningPipeline running = start();
          return running.completion().doOnCancel(running::stop);
        });
  }

  /** Starts a run in the background and returns its handle at once. */
  public RunningPipeline start() {
    Plan plan = Plan.of(this);
    Scheduler workers = requireNonNullElse(scheduler, Schedulers.parallel());
    return new RunningPipeline(
        plan.documents() == null ? Run.start(plan, workers) : TwoStages.start(plan, workers));
  }

  /**
   * Describes a pipeline. Not thread-safe. Filters and mappings run in order on the pipeline's own
   * thread and must not block; if one throws, its change becomes a dead letter.
   */
  public static final class Builder {
    private final Source source;

    private final TableFacts facts = new TableFacts();
    private String name;
    private Shaping shaping = Shaping.NONE;
    private @Nullable Lookup completion;
    private @Nullable SourceDatabase database;
    private Format format = Formats.auto();
    private SecondStage.@Nullable Factory documents;
    private boolean dedupe;
    private @Nullable Delivery delivery;
    private @Nullable DeadLetterQueue deadLetters;
    private Plan.DeadLetterLimit deadLetterLimit = new Plan.DeadLetterLimit(1_000, 10_000);
    private @Nullable CheckpointStore checkpoints;
    private Duration checkpointInterval = Duration.ofSeconds(1);
    private Duration shutdownTimeout = Duration.ofSeconds(20);
    private Duration restartTolerance = Duration.ofMinutes(10);
    private MeterRegistry metrics = Plan.NO_METRICS;
    private @Nullable Scheduler scheduler;

    private Builder(Source source) {
      this.source = source;
      this.name = source.name();
      this.database = source.database();
    }

    /**
     * Names the pipeline in checkpoints, dead letters and metrics. Default: {@link Source#name()},
     * which for Kafka is the group id.
     */
    public Builder name(String name) {
      this.name = Arguments.text("A pipeline's name", name);
      return this;
    }

    /** Default: {@link Formats#auto()}. */
    public Builder format(Format format) {
      this.format = format;
      return this;
    }

    /**
     * Declares a table's key, where records have none or it is plain text.
     *
     * @param table "orders" or "public.orders"
     */
    public Builder key(String table, String... columns) {
      facts.key(table, List.of(columns));
      return this;
    }

    /**
     * Declares column types, such as "decimal(12,2)", for a stream without schemas. Undeclared
     * values stay as they came: a decimal as base64, a timestamp as a number.
     */
    public Builder types(String table, Map<String, String> typesByColumn) {
      facts.types(table, typesByColumn);
      return this;
    }

    /**
     * Keeps only the changes that match. A row whose newer changes are dropped stays in the copy as
     * it was: for a rule about rows, use {@link #keepRows}. See also {@link Filters}.
     */
    public Builder filter(Predicate<Change> keep) {
      shaping = shaping.then(Step.filter(keep));
      return this;
    }

    /**
     * Replaces each change by one with the same table, key and version. See also {@link Mappings}.
     */
    public Builder map(UnaryOperator<Change> mapping) {
      shaping = shaping.then(Step.map(mapping));
      return this;
    }

    /**
     * Keeps a table's copy to the rows that match: a row that stops matching is deleted from it.
     */
    public Builder keepRows(String table, Predicate<Row> matches) {
      return map(Mappings.forTable(table, Mappings.keepRows(matches)));
    }

    /**
     * Adds the columns that a look-up gives to each new row. It runs last, after every filter and
     * mapping, for each sink's write and again for a retry, so dropped changes cost no look-up. An
     * empty answer adds nothing. An IOException, an exception whose name ends in TimeoutException
     * or an UnavailableException is an outage; any other error is retried, and ends in a dead
     * letter. It must not block, and no filter or mapping can be added after it.
     *
     * @param concurrency how many look-ups each lane may have open
     */
    public Builder enrich(int concurrency, Function<Change, Mono<Row>> moreColumns) {
      shaping = shaping.then(new Lookup(moreColumns, concurrency));
      return this;
    }

    /**
     * Names the database that the stream comes from. Copies can then be checked and filled from it,
     * and partial changes that find no row are completed from it. A source that has its own {@link
     * Source#database()} keeps that one. Default: none.
     */
    public Builder sourceDatabase(SourceDatabase named) {
      database = source.database() == null ? named : database;
      return this;
    }

    /**
     * Looks up the source's whole row when a partial change has none to merge into, as after a key
     * change. The row passes through the filters and mappings, on the look-up's thread. Default:
     * the row comes from the {@link #sourceDatabase}, and with none the change is a dead letter.
     */
    public Builder completePartialChanges(int concurrency, Function<Change, Mono<Row>> wholeRow) {
      completion = new Lookup(wholeRow, concurrency);
      return this;
    }

    /**
     * Stands for the code of the pipeline's own functions, which a run cannot compare with an
     * earlier run's. Change the revision when those functions write other rows: the pipeline then
     * stops until its copies are refilled or accepted, as it does by itself for {@link Filters},
     * {@link Mappings} and templates. Default: none.
     */
    public Builder revision(String revision) {
      shaping = shaping.revised(revision);
      return this;
    }

    /**
     * Drops replayed and stale changes before they cost a write, by remembering about 150,000
     * recent writes per sink. What it misses, the guard in the destination refuses. Default: off.
     */
    public Builder dedupe() {
      dedupe = true;
      return this;
    }

    /**
     * Joins tables into documents, which sinks get as tables of their own. The pipeline's filters,
     * mappings and look-ups apply before the join, and a branch's after it. Default: none.
     */
    public Builder documents(DocumentStage definitions) {
      if (!(definitions instanceof SecondStage.Factory factory)) {
        throw new IllegalArgumentException("Make documents with Documents.builder()");
      }
      documents = factory;
      return this;
    }

    /**
     * The delivery settings of each sink that has none of its own. Default: {@link
     * Sink#defaultDelivery()}.
     */
    public Builder delivery(Delivery delivery) {
      this.delivery = delivery;
      return this;
    }

    /** Default: none, and a change that cannot be applied stops the pipeline. */
    public Builder deadLetters(DeadLetterQueue queue) {
      deadLetters = queue;
      return this;
    }

    /**
     * Stops the pipeline when more than {@code max} of the last {@code outOfRecords} records became
     * dead letters, so that one bad mapping cannot drain the stream. Default 1,000 of 10,000.
     */
    public Builder deadLetterLimit(int max, int outOfRecords) {
      Arguments.positive("Each number of the dead-letter limit", Math.min(max, outOfRecords));
      deadLetterLimit = new Plan.DeadLetterLimit(max, outOfRecords);
      return this;
    }

    /**
     * Default: Kafka keeps checkpoints in its group and embedded Debezium in its database. Other
     * sources start from the top.
     */
    public Builder checkpoints(CheckpointStore store) {
      checkpoints = store;
      return this;
    }

    /** Default 1 s. */
    public Builder checkpointInterval(Duration interval) {
      checkpointInterval = Arguments.duration("The checkpoint interval", interval);
      return this;
    }

    /**
     * How long a stop waits for what has been read. Committing and closing can take 11 s more.
     * Default 20 s.
     */
    public Builder shutdownTimeout(Duration timeout) {
      shutdownTimeout = Arguments.durationOrZero("The shutdown timeout", timeout);
      return this;
    }

    /**
     * Declares that the source's log started over: changes from this source time on are newer than
     * all before it, whatever their versions. Keep the declaration for good.
     */
    public Builder newEpochAt(Instant sourceTime) {
      facts.epoch(sourceTime);
      return this;
    }

    /**
     * A change that is lower in version than its key's guard, yet later in source time by more than
     * this, shows that the log started over and stops the pipeline. Default 10 minutes.
     */
    public Builder logRestartTolerance(Duration tolerance) {
      restartTolerance = Arguments.durationOrZero("The tolerance", tolerance);
      return this;
    }

    /** Where meters are registered. Default: nowhere. */
    public Builder metrics(MeterRegistry registry) {
      metrics = registry;
      return this;
    }

    /**
     * Where pages are decoded and sinks are called. The pipeline never disposes of the scheduler,
     * and keeps one thread of its own for decisions. Default: {@code Schedulers.parallel()}.
     */
    public Builder scheduler(Scheduler workers) {
      scheduler = workers;
      return this;
    }

    /** Sends every change to each sink. Records are read and decoded once. */
    public CdcPipeline to(Sink first, Sink... more) {
      return to(Stream.concat(Stream.of(first), Stream.of(more)).toList());
    }

    /** Like {@link #to(Sink, Sink...)}, for sinks with filters or settings of their own. */
    public CdcPipeline to(Branch first, Branch... more) {
      return to(Stream.concat(Stream.of(first), Stream.of(more)).toList());
    }

    /** Like {@link #to(Sink, Sink...)}, for sinks and branches together. */
    public CdcPipeline to(Output first, Output... more) {
      return to(Stream.concat(Stream.of(first), Stream.of(more)).toList());
    }

    /** Like {@link #to(Sink, Sink...)}, for a list of sinks, of branches or of both. */
    public CdcPipeline to(List<? extends Output> outputs) {
      if (outputs.isEmpty()) {
        throw new IllegalArgumentException("A pipeline needs at least one sink");
      }
      Lookup wholeRows =
          completion != null || database == null
              ? completion
              : new Lookup(new DatabaseRows(database, source, format, facts.declared()), 1);
      List<Plan.Route> routes =
          outputs.stream()
              .map(output -> Branch.of(output).route(shaping, wholeRows, dedupe, delivery))
              .toList();
      Set<String> names = new HashSet<>(documents == null ? Set.of() : Set.of(SecondStage.STATE));
      for (Plan.Route route : routes) {
        String sink = Arguments.text("A sink's name", route.sink().name());
        if (!names.add(sink)) {
          throw new IllegalArgumentException(
              "Two sinks are named '" + sink + "'. Give each a name of its own");
        }
      }
      List<UsesNames.Use> uses = new ArrayList<>(facts.names());
      shaping.steps().forEach(step -> uses.addAll(step.uses()));
      Plan plan =
          documents == null
              ? plan(routes, uses, UnaryOperator.identity())
              : planStages(
                  documents.create(name, shaping.steps()), outputs, routes, uses, wholeRows);
      return new CdcPipeline(plan, scheduler);
    }

    private Plan planStages(
        SecondStage stage,
        List<? extends Output> outputs,
        List<Plan.Route> routes,
        List<UsesNames.Use> ownUses,
        @Nullable Lookup wholeRows) {
      StageRoutes.check(ownUses, routes, stage);
      List<Plan.Route> forTables = new ArrayList<>(routes);
      forTables.removeIf(route -> !StageRoutes.getsTables(route, stage));
      forTables.add(Branch.toState(stage).route(shaping, wholeRows, false, delivery));
      List<Plan.Route> forDocuments =
          outputs.stream()
              .map(output -> Branch.of(output).documentRoute(shaping, delivery))
              .filter(route -> StageRoutes.getsDocuments(route, stage))
              .toList();
      Set<String> names = new LinkedHashSet<>(routes.stream().map(Plan.Route::name).toList());
      names.add(SecondStage.STATE);
      Plan first = plan(forTables, ownUses, uses -> StageRoutes.withoutDocuments(uses, stage));
      return first.with(new Plan.Documents(stage, stage.plan(first, forDocuments), names));
    }

    private Plan plan(
        List<Plan.Route> routes,
        List<UsesNames.Use> ownUses,
        UnaryOperator<List<UsesNames.Use>> inStream) {
      List<UsesNames.Use> uses = new ArrayList<>(ownUses);
      routes.forEach(route -> route.steps().forEach(step -> uses.addAll(step.uses())));
      return new Plan(
          name,
          source,
          CheckedFormat.of(format, source, inStream.apply(uses)),
          facts.declared(),
          shaping.steps(),
          routes,
          deadLetters,
          deadLetterLimit,
          checkpoints,
          new Plan.Timing(checkpointInterval, shutdownTimeout, restartTolerance),
          metrics,
          database);
    }
  }
}
