package io.cdcsink.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.migration.Notices;
import io.cdcsink.source.SourceReader;
import io.cdcsink.status.DeadLetterNote;
import io.cdcsink.status.Health;
import io.cdcsink.status.Notice;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkStatus;
import io.cdcsink.status.SinkSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * One run of a pipeline, from opening to closing. Events only change state; after each one, {@link
 * #advance()} does whatever has become possible.
 */
public final class Run {
  private static final Logger log = LoggerFactory.getLogger(Run.class);
  private static final Duration LAST_COMMIT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration LAST_MARKS_TIMEOUT = Duration.ofSeconds(3);

  /** Where a run gets its threads, its clock and its randomness. It disposes of none of them. */
  public record Environment(Scheduler loop, Scheduler writers, RandomGenerator random) {}

  private enum Phase {
    OPENING,
    READING,
    DRAINING,
    COMMITTING,
    CLOSING
  }

  private final Context context;
  private final Loop loop;
  private final Connections connections;
  private final DeadLetters deadLetters;
  private final List<SinkBuffer> sinks;
  private final Dispatcher dispatcher;
  private final Partitions partitions;
  private final Monitor monitor;
  private final Lease lease;
  private final Rewind rewind;
  private final Sinks.One<RunSummary> completion = Sinks.one();
  private final Instant startedAt;

  private volatile Phase phase = Phase.OPENING;
  private volatile @Nullable Reading reading;
  private volatile @Nullable CdcException failure;
  private volatile @Nullable Instant endedAt;
  private volatile boolean paused;
  private volatile boolean sourceIsUp;
  private Disposable opening = () -> {};
  private boolean stopping;
  private boolean waitsForMarks = true;

  private Run(Plan plan, Environment environment) {
    loop = new Loop(environment, this::advance, this::crash);
    context =
        new Context(
            plan,
            loop,
            new Outages(loop::now),
            new Notices(loop::now),
            new LargeWrites(),
            this::fail);
    connections = new Connections(plan, loop);
    lease = new Lease(plan, loop);
    deadLetters = new DeadLetters(context);
    sinks =
        IntStream.range(0, plan.routes().size())
            .mapToObj(i -> new SinkBuffer(context, SinkContext.of(context, i, deadLetters)))
            .toList();
    dispatcher = new Dispatcher(plan, sinks, deadLetters);
    partitions = new Partitions(context, sinks);
    monitor = new Monitor(context, partitions, sinks, this::endOffsets);
    rewind = new Rewind(loop, partitions, sinks, this::openReader, this::abort);
    startedAt = loop.now();
  }

  public static Run start(Plan plan) {
    Scheduler thread = Schedulers.newSingle("cdcsink-" + plan.name());
    Run run = start(plan, new Environment(thread, Schedulers.parallel(), new SplittableRandom()));
    run.completion().onErrorComplete().then(thread.disposeGracefully()).subscribe();
    return run;
  }

  public static Run start(Plan plan, Environment environment) {
    var run = new Run(plan, environment);
    run.loop.post(run::open);
    return run;
  }

  private void open() {
    opening = loop.call(connections::open, done -> read(), this::abort);
  }

  private void read() {
    if (phase != Phase.OPENING) {
      return;
    }
    phase = Phase.READING;
    openReader();
    lease.take();
    monitor.start(
        () -> health().isUp(),
        () -> requireNonNull(reading).intake().lastPoll(),
        () -> requireNonNull(reading).committer().lastCurrent());
  }

  private void openReader() {
    if (phase == Phase.READING) {
      SourceReader reader = context.plan().source().open(partitions);
      reading =
          new Reading(
              reader,
              connections.close(reader).cache(),
              new Intake(context, reader, partitions, dispatcher, sinks),
              new Committer(context, reader, partitions));
    }
  }

  private void advance() {
    partitions.advance();
    Reading parts = reading;
    if (parts == null || phase == Phase.CLOSING || rewind.isReplacingReader()) {
      return;
    }
    if (phase == Phase.READING && !stopping && !paused && !rewind.isNeeded()) {
      parts.intake().advance();
    }
    context.notices().addFromSource(parts.reader().notices());
    sourceIsUp |=
        (parts.intake().hasAnswered() && parts.reader().isReady()) || partitions.wereEverAssigned();
    if (phase == Phase.READING && stopping) {
      drain(parts);
    }
    if (phase != Phase.COMMITTING) {
      sinks.forEach(sink -> sink.flush(parts.intake().hasBacklog()));
      deadLetters.flush();
    }
    if (phase == Phase.READING && rewind.isNeeded()) {
      rewind.advance(parts);
    } else {
      markAndCommit(parts);
    }
  }

  private void markAndCommit(Reading parts) {
    List<MarkKeeper> keepers = partitions.markKeepers();
    List<Ledger> ledgers = keepers.isEmpty() ? List.of() : partitions.ledgers();
    boolean allWritten = parts.intake().hasEnded() && sinks.stream().allMatch(SinkBuffer::isEmpty);
    if (phase == Phase.DRAINING
        ? sinks.stream().noneMatch(SinkBuffer::isBusy) && !deadLetters.isBusy()
        : phase == Phase.READING
            && allWritten
            && keepers.stream().allMatch(keeper -> keeper.isCurrent(ledgers))) {
      commitLast(parts);
    }
    boolean hurry = allWritten || phase == Phase.COMMITTING || partitions.isRevoking();
    keepers.forEach(keeper -> keeper.advance(ledgers, hurry, parts.committer()::marksMoved));
    parts.committer().advance();
    if (phase == Phase.COMMITTING
        && parts.committer().isDone()
        && !(waitsForMarks && keepers.stream().anyMatch(keeper -> keeper.isBusy(ledgers)))) {
      close();
    }
  }

  private void drain(Reading parts) {
    phase = Phase.DRAINING;
    parts.intake().stop();
    loop.after(
        context.plan().timing().shutdownTimeout(),
        () -> {
          if (phase == Phase.DRAINING) {
            log.warn("Stopping with changes unfinished. The next run reads them again");
            commitLast(parts);
          }
        });
  }

  private void commitLast(Reading parts) {
    phase = Phase.COMMITTING;
    sinks.forEach(SinkBuffer::abandonAll);
    deadLetters.abandonAll();
    parts.committer().finish();
    // What a sink does not mark in time is not committed, and the next run reads it again.
    loop.after(LAST_MARKS_TIMEOUT, () -> waitsForMarks = false);
    loop.after(
        LAST_COMMIT_TIMEOUT,
        () -> {
          if (phase == Phase.COMMITTING) {
            abort(
                new UnavailableException(
                    "The last checkpoint was not committed: %s. Nothing is lost: the next run reads a little again."
                        .formatted(parts.committer().whyNotDone())));
          }
        });
  }

  private void close() {
    if (phase == Phase.CLOSING) {
      return;
    }
    phase = Phase.CLOSING;
    partitions.close();
    Reading parts = reading;
    if (parts != null) {
      parts.abandon();
    }
    loop.call(
        () ->
            Mono.when(lease.release(), partitions.removeUnreferencedMarks())
                .then(Mono.when(connections.close(), parts == null ? Mono.empty() : parts.close())),
        done -> end(),
        e -> end());
  }

  private void end() {
    endedAt = loop.now();
    monitor.close();
    CdcException cause = failure;
    if (cause == null) {
      completion.tryEmitValue(summary()).orThrow();
    } else {
      completion.tryEmitError(cause).orThrow();
    }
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
    // The next task drains, in case this one is past that point.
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

  public void stop() {
    loop.post(
        () -> {
          if (!stopping && phase == Phase.OPENING) {
            loop.after(
                context.plan().timing().shutdownTimeout().plus(LAST_COMMIT_TIMEOUT),
                this::giveUpOpening);
          }
          stopping = true;
        });
  }

  /** Not at once, since what is closed halfway through its opening may be left open. */
  private void giveUpOpening() {
    if (phase == Phase.OPENING) {
      opening.dispose();
      close();
    }
  }

  public void setPaused(boolean value) {
    paused = value;
    loop.post(() -> {});
  }

  public Mono<RunSummary> completion() {
    return completion.asMono();
  }

  public RunSummary summary() {
    Map<String, SinkSummary> bySink = new LinkedHashMap<>();
    sinks.forEach(sink -> bySink.put(sink.name(), sink.summary()));
    Duration elapsed = Duration.between(startedAt, requireNonNullElse(endedAt, loop.now()));
    return new RunSummary(dispatcher.records(), dispatcher.skipped(), bySink, elapsed);
  }

  public Health health() {
    CdcException cause = failure;
    String outages = context.outages().describe();
    if (cause != null) {
      return new Health(Health.State.FAILED, String.valueOf(cause.getMessage()));
    } else if (phase.compareTo(Phase.DRAINING) >= 0) {
      return new Health(Health.State.STOPPED, "");
    } else if (!outages.isEmpty()) {
      return new Health(Health.State.DOWN, outages);
    }
    return new Health(
        paused ? Health.State.PAUSED : sourceIsUp ? Health.State.UP : Health.State.STARTING, "");
  }

  public Map<String, SinkStatus> sinks() {
    return monitor.sinks();
  }

  public List<DeadLetterNote> recentDeadLetters() {
    return deadLetters.recent();
  }

  public List<Notice> notices() {
    return context.notices().recent();
  }

  private Map<String, Long> endOffsets() {
    Reading parts = reading;
    return parts == null ? Map.of() : parts.reader().endOffsets();
  }

  public Map<String, Long> lag() {
    Map<String, Long> ends = endOffsets();
    Map<String, Long> lag = new TreeMap<>();
    for (Ledger ledger : partitions.ledgers()) {
      lag.put(ledger.partition, ledger.lag(ends.getOrDefault(ledger.partition, 0L)));
    }
    return Collections.unmodifiableMap(lag);
  }
}
