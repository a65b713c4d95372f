package io.cdcsink.internal.engine.stages;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.Run;
import io.cdcsink.internal.engine.Running;
import io.cdcsink.internal.engine.metrics.Gauges;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.plan.SecondStage.Rendering;
import io.cdcsink.internal.engine.runtime.Environment;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.status.DeadLetterNote;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.Outage;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Both stages of a pipeline with documents. Either stage's failure stops the other. */
public final class TwoStages implements Running {
  /** How long a stop lets the second stage go on with documents that wait. */
  private static final Duration LAST_RENDERING = Duration.ofSeconds(2);

  private static final int MAX_NOTES = 50;

  private final Plan plan;
  private final Run first;
  private final Run second;
  private final Rendering rendering;
  private final Scheduler clock;
  private final Mono<RunSummary> completion;
  private volatile boolean stopping;

  private TwoStages(Plan plan, Environment environment) {
    Plan.Documents documents = requireNonNull(plan.documents());
    this.plan = plan;
    clock = environment.loop();
    var gauges = new Gauges.Shared(plan);
    DeadLetterQueue queue = plan.deadLetters() == null ? null : new SharedQueue(plan.deadLetters());
    Map<String, SharedSink> shared = new HashMap<>();
    plan.routes()
        .forEach(route -> shared.put(route.name(), SharedSink.of(route.sink(), plan.source())));
    first =
        Run.prepare(
            plan.inRun(
                plan.source(), r -> requireNonNull(shared.get(r.name())), queue, plan.metrics()),
            environment,
            gauges);
    rendering =
        documents.stage().begin(first.asFirstStage(), this::hasDelivered, clock, first::randomId);
    second =
        Run.prepare(
            documents
                .plan()
                .inRun(
                    rendering,
                    r ->
                        SharedSink.ofDocuments(
                            r.sink(), plan.source(), shared.get(r.name()), rendering::answered),
                    queue,
                    withoutRecordCounts(plan.metrics())),
            environment,
            gauges);
    completion =
        Mono.zip(
                first.completion().doOnError(e -> stop()).materialize(),
                second.completion().doOnError(e -> first.stop()).materialize())
            .flatMap(
                ends -> {
                  Throwable failure = ends.getT1().getThrowable();
                  failure = failure == null ? ends.getT2().getThrowable() : failure;
                  return failure == null ? Mono.just(summary()) : Mono.<RunSummary>error(failure);
                })
            .cache();
  }

  /** Starts a run whose stages share a loop thread of their own. */
  public static Running start(Plan plan, Scheduler workers) {
    Scheduler thread = Schedulers.newSingle("cdcsink-" + plan.name());
    Running run = start(plan, new Environment(thread, workers, new SplittableRandom()));
    run.completion().onErrorComplete().then(thread.disposeGracefully()).subscribe();
    return run;
  }

  public static Running start(Plan plan, Environment environment) {
    var stages = new TwoStages(plan, environment);
    stages.completion.onErrorComplete().subscribe();
    stages.first.begin();
    stages.second.begin();
    return stages;
  }

  private boolean hasDelivered(long offset) {
    return second.hasFinished(offset);
  }

  /** Documents are not records of the source. */
  private static MeterRegistry withoutRecordCounts(MeterRegistry metrics) {
    if (metrics.equals(Plan.NO_METRICS)) {
      return metrics;
    }
    var filtered = new CompositeMeterRegistry();
    filtered.config().meterFilter(MeterFilter.denyNameStartsWith("cdcsink.records."));
    return filtered.add(metrics);
  }

  @Override
  public Health health() {
    Health one = first.health();
    Health other = second.health();
    if (one.state() == Health.State.FAILED || other.state() == Health.State.FAILED) {
      return one.state() == Health.State.FAILED ? one : other;
    } else if (!one.isLive() || !other.isLive()) {
      return one.isLive() ? other : one;
    } else if (stopping) {
      return new Health(Health.State.STOPPED, "");
    }
    boolean secondDecides =
        one.isUp() || one.state() == Health.State.STOPPED || other.state() == Health.State.DOWN;
    return secondDecides && one.state() != Health.State.DOWN ? other : one;
  }

  @Override
  public Map<String, Long> lag() {
    Map<String, Long> lag = new TreeMap<>(first.lag());
    second.lag().forEach((partition, documents) -> lag.merge(partition, documents, Long::sum));
    return Collections.unmodifiableMap(lag);
  }

  @Override
  public Map<String, SinkStatus> sinks() {
    Map<String, SinkStatus> statuses = new HashMap<>(first.sinks());
    SinkStatus state = requireNonNull(statuses.get(SecondStage.STATE));
    // A sink with documents alone is also behind by the records that the state has not taken.
    var unjoined =
        new SinkStatus(
            true,
            state.lagRecords(),
            state.lagTime(),
            state.isLagKnown(),
            Duration.ZERO,
            0,
            null,
            null);
    second
        .sinks()
        .forEach(
            (name, own) -> statuses.put(name, sum(statuses.getOrDefault(name, unjoined), own)));
    return Collections.unmodifiableMap(inOrder(statuses));
  }

  private static SinkStatus sum(SinkStatus one, SinkStatus other) {
    Instant oneFailed = requireNonNullElse(one.lastErrorTime(), Instant.MIN);
    SinkStatus lastFailed =
        oneFailed.isAfter(requireNonNullElse(other.lastErrorTime(), Instant.MIN)) ? one : other;
    return new SinkStatus(
        one.isUp() && other.isUp(),
        one.lagRecords() + other.lagRecords(),
        Collections.max(List.of(one.lagTime(), other.lagTime())),
        one.isLagKnown() && other.isLagKnown(),
        Collections.max(List.of(one.commitInterval(), other.commitInterval())),
        Math.max(one.bufferUsage(), other.bufferUsage()),
        lastFailed.lastError(),
        lastFailed.lastErrorTime());
  }

  @Override
  public RunSummary summary() {
    RunSummary tables = first.summary();
    RunSummary documents = second.summary();
    Map<String, SinkSummary> sinks = new HashMap<>(tables.sinks());
    documents.sinks().forEach((name, counts) -> sinks.merge(name, counts, TwoStages::sum));
    Duration elapsed = Collections.max(List.of(tables.elapsed(), documents.elapsed()));
    return new RunSummary(tables.records(), tables.skipped(), inOrder(sinks), elapsed);
  }

  private static SinkSummary sum(SinkSummary one, SinkSummary other) {
    return new SinkSummary(
        one.read() + other.read(),
        one.applied() + other.applied(),
        one.superseded() + other.superseded(),
        one.replayed() + other.replayed(),
        one.stale() + other.stale(),
        one.filtered() + other.filtered(),
        one.deadLettered() + other.deadLettered(),
        one.unfinished() + other.unfinished());
  }

  private <T> Map<String, T> inOrder(Map<String, T> bySink) {
    Map<String, T> ordered = new LinkedHashMap<>();
    plan.allSinkNames().forEach(name -> ordered.put(name, requireNonNull(bySink.get(name))));
    return ordered;
  }

  @Override
  public List<DeadLetterNote> recentDeadLetters() {
    return Stream.concat(first.recentDeadLetters().stream(), second.recentDeadLetters().stream())
        .sorted(Comparator.comparing(DeadLetterNote::time).reversed())
        .limit(MAX_NOTES)
        .toList();
  }

  /** Where both stages have an outage of one component, the outage that ends last is kept. */
  @Override
  public List<Outage> outages() {
    Map<String, Outage> latest = new HashMap<>();
    Stream.concat(first.outages().stream(), second.outages().stream().map(TwoStages::ofRendering))
        .sorted(Comparator.comparing(outage -> requireNonNullElse(outage.until(), Instant.MAX)))
        .forEach(outage -> latest.put(outage.component(), outage));
    return latest.values().stream().sorted(Comparator.comparing(Outage::since)).toList();
  }

  /** The second stage's source is the state, and not the pipeline's source. */
  private static Outage ofRendering(Outage outage) {
    return outage.component().equals(Outages.SOURCE)
        ? new Outage("rendering documents", outage.reason(), outage.since(), outage.until())
        : outage;
  }

  @Override
  public List<Notice> notices() {
    return first.notices();
  }

  @Override
  public void setPaused(boolean paused) {
    first.setPaused(paused);
    second.setPaused(paused);
  }

  /** The second stage ends by itself once the first has, and nothing can be rendered. */
  @Override
  public void stop() {
    boolean wasPaused = second.health().state() == Health.State.PAUSED;
    stopping = true;
    first.stop();
    Disposable timer =
        Mono.delay(wasPaused ? Duration.ZERO : LAST_RENDERING, clock)
            .onErrorComplete() // the run has ended, and its thread with it
            .subscribe(tick -> second.stop());
    second.completion().onErrorComplete().doFinally(signal -> timer.dispose()).subscribe();
  }

  @Override
  public Mono<RunSummary> completion() {
    return completion;
  }

  @Override
  public Mono<Void> caughtUp() {
    Mono<Void> ended =
        completion.flatMap(
            summary ->
                first.hasReadAll() && second.hasReadAll()
                    ? Mono.empty()
                    : Mono.error(
                        new UnavailableException(
                            "The pipeline was stopped before it had caught up.")));
    return Mono.firstWithSignal(
        ended, first.caughtUp().then(rendering.delivered()).onErrorResume(e -> ended));
  }
}
