package io.cdcsink.debezium.internal.reader;

import static java.util.Objects.requireNonNull;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.debezium.internal.catalog.Coverage;
import io.cdcsink.debezium.internal.catalog.Review;
import io.cdcsink.debezium.internal.engine.BlockingCall;
import io.cdcsink.debezium.internal.settings.Settings;
import io.cdcsink.debezium.internal.slot.Progress;
import io.cdcsink.debezium.internal.slot.Slot;
import io.cdcsink.debezium.internal.slot.SlotDatabase;
import io.cdcsink.debezium.internal.slot.SlotOwner;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Page;
import io.cdcsink.source.Partition;
import io.cdcsink.source.SourceReader;
import io.cdcsink.status.Notice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Runs one {@link ReadPhase} after another, each from the stored checkpoint and a new review of the
 * catalog. So an outage, a crash, a migration and the end of a snapshot all take one path.
 */
public final class DebeziumReader implements SourceReader {
  private final Settings settings;
  private final Assignments assignments;
  private final SlotDatabase database;
  private final Slot slot;
  private final SlotOwner owner;
  private final CatalogMonitor monitor;
  private final PhasePlanner planner;
  private final Sinks.Many<Position> committed = Sinks.many().replay().latest();
  private volatile @Nullable ReadPhase phase;
  private volatile @Nullable Position lastRead;

  private volatile boolean everConnected;
  private volatile boolean slotWasInUse;
  private volatile boolean mayUseSlot;
  private volatile boolean claimed;
  private volatile boolean waitsForCommit;
  private volatile boolean closed;

  private record Found(Optional<Long> slotLsn, Partition partition) {}

  public DebeziumReader(Settings settings, Assignments assignments) {
    this.settings = settings;
    this.assignments = assignments;
    database = new SlotDatabase(settings);
    slot = new Slot(database, settings);
    owner =
        new SlotOwner(
            database, settings, assignments.pipelineName(), assignments.hasCheckpointStore());
    monitor = new CatalogMonitor(database, settings.scope());
    planner = new PhasePlanner(settings, database, () -> closed);
  }

  @Override
  public Mono<List<Page>> read(Set<String> paused) {
    ReadPhase current = phase;
    if (current != null && current.hasReached(planner.end())) {
      return Mono.empty();
    }
    return (current == null || current.isOver() ? start() : blocking(this::nextPage))
        .doOnNext(page -> lastRead = page.next())
        .doOnError(error -> lastRead = null)
        .map(List::of)
        .switchIfEmpty(Mono.never());
  }

  /** Null once the reader is closed. */
  private @Nullable Page nextPage() throws InterruptedException {
    ReadPhase current = phase;
    Optional<Page> page = Optional.empty();
    while (current != null && page.isEmpty() && !closed) {
      try {
        page = current.poll(monitor);
      } catch (RuntimeException e) {
        current.stop();
        throw e;
      }
    }
    return page.orElse(null);
  }

  /** A phase starts from the checkpoint, so that has to reach the last one's end first. */
  private Mono<Page> start() {
    Position reached = lastRead;
    waitsForCommit = true;
    return (reached == null ? Mono.empty() : committed.asFlux().any(reached::equals))
        .doOnTerminate(() -> waitsForCommit = false)
        .then(blocking(this::find))
        .flatMap(
            found ->
                assignments
                    .assign(List.of(found.partition))
                    .flatMap(starts -> blocking(() -> launch(found, starts.get(settings.slot())))));
  }

  @Override
  public boolean waitsForCommit() {
    return waitsForCommit;
  }

  @Override
  public boolean isStandby() {
    return slotWasInUse;
  }

  private Found find() {
    try {
      slot.checkServer();
    } catch (UnavailableException e) {
      slotWasInUse = false;
      // At the start an outage cannot be told from a wrong address.
      throw everConnected ? e : new SetupException(e.getMessage() + ".", e);
    }
    everConnected = true;
    Map<String, Checkpoint> kept =
        assignments.hasCheckpointStore() ? Map.of() : database.loadCheckpoints();
    owner.requireOwnCheckpoint(kept);
    // Stays true once the slot is free, so that a standby is ready until it has taken over.
    slotWasInUse |= slot.isInUse();
    return new Found(
        slot.confirmedLsnWhenFree(), new Partition(settings.slot(), "", kept.get(settings.slot())));
  }

  private @Nullable Page launch(Found found, @Nullable Position checkpoint)
      throws InterruptedException {
    Progress from = checkpoint == null ? null : Progress.of(checkpoint);
    if (from != null) {
      slot.requireNoGap(found.slotLsn, from.lsn());
    } else if (found.slotLsn.isPresent() && !mayUseSlot) {
      owner.requireUnowned();
    }
    mayUseSlot = true;
    Review review = monitor.prepare(from == null ? Coverage.of(Set.of()) : from.coverage());
    Coverage coverage = review.coverage();
    if (!review.problems().isEmpty()) {
      if (from == null || coverage.equals(from.coverage())) {
        throw CatalogMonitor.refusal(review);
      }
      // What the problems are costing goes into the checkpoint first.
      return new Page(settings.slot(), List.of(), from.with(coverage).position());
    }
    if (!assignments.hasCheckpointStore()) {
      database.openCheckpoints();
    }
    if (found.slotLsn.isEmpty()) {
      owner.clear();
    }
    begin(planner.next(review.tables(), coverage, from, found.slotLsn.isPresent()));
    return nextPage();
  }

  private synchronized void begin(Supplier<ReadPhase> next) {
    if (!closed) {
      phase = next.get();
    }
  }

  @Override
  public List<Notice> notices() {
    return monitor.notices();
  }

  @Override
  public Mono<Void> commit(Map<String, Checkpoint> finished) {
    return blocking(() -> commit(requireNonNull(finished.get(settings.slot())))).then();
  }

  private Sinks.EmitResult commit(Checkpoint checkpoint) throws InterruptedException {
    if (!assignments.hasCheckpointStore()) {
      database.saveCheckpoint(settings.slot(), checkpoint);
    }
    if (!claimed) {
      owner.claim();
      claimed = true;
    }
    ReadPhase current = phase;
    if (current != null) {
      current.confirm(checkpoint.position().offset());
    }
    return committed.tryEmitNext(checkpoint.position());
  }

  @Override
  public Mono<Void> close() {
    return blocking(this::stop).then();
  }

  private boolean stop() throws InterruptedException {
    ReadPhase current;
    synchronized (this) {
      closed = true;
      current = phase;
    }
    try (database) {
      if (current != null) {
        current.stop();
      }
    }
    return true;
  }

  /** Work that outlasts the close may have connected again. */
  private <T> Mono<T> blocking(Callable<@Nullable T> work) {
    return BlockingCall.of(
        () -> {
          try {
            return work.call();
          } finally {
            if (closed) {
              database.close();
            }
          }
        });
  }
}
