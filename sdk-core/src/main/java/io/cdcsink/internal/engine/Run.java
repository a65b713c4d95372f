package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.metrics.Gauges;
import io.cdcsink.internal.engine.monitor.CatchUp;
import io.cdcsink.internal.engine.monitor.Monitor;
import io.cdcsink.internal.engine.plan.FirstStage;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.engine.runtime.Environment;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.engine.runtime.Outages;
import io.cdcsink.status.DeadLetterNote;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.Outage;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * One run of a pipeline, from opening to closing. Events only change state; after each event,
 * {@link #advance()} does whatever has become possible.
 */
public final class Run implements Running {
  private static final Logger log = LoggerFactory.getLogger(Run.class);

  private final Plan plan;
  private final Loop loop;
  private final RunParts parts;
  private final Rewind rewind;
  private final Sinks.One<RunSummary> completion = Sinks.one();
  private final Instant startedAt;

  private volatile @Nullable Reading reading;
  private volatile @Nullable CdcException failure;
  private volatile @Nullable Instant endedAt;
  private volatile boolean paused;
  private volatile boolean sourceIsUp;
  private volatile boolean closing;
  private volatile boolean readAll;
  private boolean stopping;
  private Disposable opening = () -> {};

  private Run(Plan plan, Environment environment, Gauges.Shared gauges) {
    this.plan = plan;
    loop = new Loop(environment, this::advance, this::crash);
    parts = new RunParts(plan, loop, gauges, this::endOffsets, this::fail);
    rewind =
        new Rewind(
            loop, parts.partitions, parts.connections::closeReader, this::openReader, this::abort);
    startedAt = loop.now();
  }

  public static Run start(Plan plan) {
    return start(plan, Schedulers.parallel());
  }

  /** Starts a run with a loop thread of its own. */
  public static Run start(Plan plan, Scheduler workers) {
    Scheduler thread = Schedulers.newSingle("cdcsink-" + plan.name());
    Run run = start(plan, new Environment(thread, workers, new SplittableRandom()));
    run.completion().onErrorComplete().then(thread.disposeGracefully()).subscribe();
    return run;
  }

  public static Run start(Plan plan, Environment environment) {
    Run run = prepare(plan, environment, new Gauges.Shared(plan));
    run.begin();
    return run;
  }

  /** One stage of a run, which does nothing until {@link #begin()}. */
  public static Run prepare(Plan plan, Environment environment, Gauges.Shared gauges) {
    return new Run(plan, environment, gauges);
  }

  public void begin() {
    loop.post(this::open);
  }

  public FirstStage asFirstStage() {
    return requireNonNull(parts.stateWatch);
  }

  public String randomId() {
    return loop.randomId();
  }

  /** Whether every sink has finished the records before this offset, in every owned partition. */
  public boolean hasFinished(long offset) {
    return parts.partitions.ledgers().stream().allMatch(ledger -> ledger.hasFinished(offset));
  }

  public boolean hasReadAll() {
    return readAll;
  }

  /** A change's whole way: read, write, commit. */
  private void advance() {
    parts.publishCounts();
    parts.partitions.advance();
    Reading current = reading;
    if (current == null || closing || rewind.isReplacingReader()) {
      return;
    }
    if (!current.isEnding() && !stopping && !paused && !rewind.isNeeded()) {
      current.intake.advance();
    }
    watchSource(current);
    if (parts.stateWatch != null && sourceIsUp) {
      parts.stateWatch.advance(
          current, !paused && parts.outages.isEmpty() && current.intake.wantsRecords());
    }
    if (!current.isEnding() && stopping) {
      current.drain(plan.timing().shutdownTimeout());
    }
    current.write();
    parts.publishCounts();
    if (!current.isEnding() && rewind.isNeeded()) {
      rewind.advance(current);
    } else if (current.commit()
        && (parts.stateWatch == null || stopping || !parts.stateWatch.awaitsEnds())) {
      readAll = current.intake.hasEnded() && !stopping;
      close();
    }
  }

  private void watchSource(Reading current) {
    parts.notices.addFromSource(current.reader.notices());
    parts.noticeClearer.advance();
    if (!sourceIsUp
        && (parts.partitions.wereEverAssigned()
            || (current.intake.hasAnswered() && current.reader.isReady()))) {
      sourceIsUp = true;
      if (!(plan.source() instanceof SecondStage.Rendering)) {
        log.info(
            "Pipeline {} is running. Partitions: {}. Sinks: {}",
            plan.name(),
            parts.partitions.ledgers().size(),
            String.join(", ", plan.allSinkNames()));
      }
    }
  }

  private void open() {
    parts.monitor.tick();
    opening = loop.call(parts.connections::open, done -> opened(), this::abort);
  }

  private void opened() {
    if (!closing) {
      openReader();
      parts.lease.take();
      parts.monitor.addGauges(
          this::health,
          () -> requireNonNull(reading).intake.lastPoll(),
          () -> requireNonNull(reading).committer.lastCurrent());
    }
  }

  private void openReader() {
    if (!closing) {
      reading = parts.openReader(this::abort);
    }
  }

  private void close() {
    if (closing) {
      return;
    }
    closing = true;
    // Before the reader closes and gives its partitions up.
    if (parts.stateWatch != null) {
      parts.stateWatch.end(readAll);
    }
    parts.partitions.close();
    Reading current = reading;
    if (current != null) {
      current.abandon();
    }
    loop.call(
        () ->
            Mono.when(parts.lease.release(), parts.partitions.removeUnreferencedMarks())
                .then(parts.connections.close()),
        done -> end(),
        e -> end());
  }

  private void end() {
    endedAt = loop.now();
    parts.publishCounts();
    parts.monitor.close();
    CdcException cause = failure;
    (cause == null ? completion.tryEmitValue(summary()) : completion.tryEmitError(cause)).orThrow();
    loop.dispose();
  }

  /** Stops after draining. The first cause is the one reported. */
  private void fail(CdcException cause) {
    if (failure == null && endedAt == null) {
      failure = cause;
      // Further lines are advice, which whoever reports the failure can fit to its reader.
      log.error("Stopping: {}", String.valueOf(cause.getMessage()).split("\n", 2)[0]);
    }
    stopping = true;
    // The next task drains, in case this task is past that point.
    loop.post(() -> {});
  }

  /** Stops without draining or committing. */
  private void abort(CdcException cause) {
    fail(cause);
    close();
  }

  /** The engine's own state may be broken, so nothing more is committed. */
  private void crash(Throwable error) {
    abort(
        error instanceof CdcException known
            ? known
            : new SetupException(
                "The run cannot go on after " + Failures.describe(error) + ".", error));
  }

  @Override
  public void stop() {
    loop.post(
        () -> {
          if (!stopping && reading == null) {
            loop.after(
                plan.timing().shutdownTimeout().plus(Reading.LAST_COMMIT_TIMEOUT),
                this::giveUpOpening);
          }
          stopping = true;
        });
  }

  /**
   * Runs only after a delay, since a connection that is closed halfway through opening may stay
   * open.
   */
  private void giveUpOpening() {
    if (reading == null) {
      opening.dispose();
      close();
    }
  }

  @Override
  public void setPaused(boolean value) {
    paused = value;
    loop.post(() -> {});
  }

  @Override
  public Mono<RunSummary> completion() {
    return completion.asMono();
  }

  @Override
  public Mono<Void> caughtUp() {
    Supplier<Instant> lastRecords = () -> requireNonNull(reading).intake.lastRecords();
    return Mono.firstWithSignal(
        Mono.defer(
            () ->
                new CatchUp(
                        parts.partitions::ledgers,
                        this::endOffsets,
                        () -> health().isUp(),
                        lastRecords,
                        loop)
                    .await()),
        completion()
            .flatMap(
                summary ->
                    readAll
                        ? Mono.empty()
                        : Mono.error(
                            new UnavailableException(
                                "The pipeline was stopped before it had caught up."))));
  }

  @Override
  public RunSummary summary() {
    return parts.summary(Duration.between(startedAt, requireNonNullElse(endedAt, loop.now())));
  }

  @Override
  public Health health() {
    CdcException cause = failure;
    Reading current = reading;
    String down = parts.outages.describe();
    if (cause != null) {
      return new Health(Health.State.FAILED, String.valueOf(cause.getMessage()));
    } else if (parts.monitor.isStalled()) {
      return new Health(
          Health.State.DOWN,
          "the engine's thread has done nothing for a minute, as when a filter or a mapping blocks",
          /* isReady= */ false,
          /* isLive= */ false);
    } else if (closing || (current != null && current.isEnding())) {
      return new Health(Health.State.STOPPED, readAll ? "the source has ended" : "");
    } else if (!down.isEmpty()) {
      boolean isStandby =
          !sourceIsUp
              && current != null
              && current.reader.isStandby()
              && parts.outages.isOnlyDown(Outages.SOURCE);
      return new Health(Health.State.DOWN, down, /* isReady= */ isStandby, /* isLive= */ true);
    }
    return new Health(
        paused ? Health.State.PAUSED : sourceIsUp ? Health.State.UP : Health.State.STARTING, "");
  }

  @Override
  public Map<String, Long> lag() {
    return parts.monitor.lag();
  }

  @Override
  public Map<String, SinkStatus> sinks() {
    return parts.monitor.sinks();
  }

  @Override
  public List<Outage> outages() {
    return parts.outages.latest();
  }

  public Monitor monitor() {
    return parts.monitor;
  }

  @Override
  public List<DeadLetterNote> recentDeadLetters() {
    return parts.deadLetters.recent();
  }

  @Override
  public List<Notice> notices() {
    return parts.notices.recent();
  }

  private Map<String, Long> endOffsets() {
    Reading current = reading;
    return current == null ? Map.of() : current.reader.endOffsets();
  }
}
