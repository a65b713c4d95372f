package io.cdcsink.internal.engine.intake;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.delivery.SinkBuffer;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.progress.Ledger;
import io.cdcsink.internal.engine.progress.MarkKeeper;
import io.cdcsink.internal.engine.progress.Start;
import io.cdcsink.internal.engine.progress.StartFinder;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.marks.Sweeps;
import io.cdcsink.internal.migration.Notices;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The partitions that this run owns: taking them on from their checkpoints, and giving them up. */
public final class Partitions implements Assignments {

  private static final Duration REVOKE_WAIT = Duration.ofSeconds(5);

  private final Plan plan;
  private final List<SinkBuffer> sinks;
  private final List<MarkKeeper> keepers;
  private final StartFinder starts;
  private final Declarations declarations;
  private final Notices notices;
  private final Loop loop;
  private final Map<String, Owned> owned = new ConcurrentHashMap<>();
  private final List<Revocation> revocations = new ArrayList<>();
  private final AtomicInteger readers = new AtomicInteger();
  private int assignmentCount;
  private boolean closing;

  record Owned(Ledger ledger, PartitionDecoder decoder) {}

  private record Revocation(Set<String> names, MonoSink<Map<String, Checkpoint>> reply) {}

  public Partitions(
      Plan plan, Revision revision, List<SinkBuffer> sinks, Notices notices, Loop loop) {
    this.plan = plan;
    this.sinks = sinks;
    this.notices = notices;
    this.loop = loop;
    keepers = sinks.stream().map(SinkBuffer::marks).filter(Objects::nonNull).toList();
    starts = new StartFinder(plan, revision, keepers, loop);
    declarations = new Declarations(plan.declared());
  }

  @Nullable Owned get(String partition) {
    return owned.get(partition);
  }

  /** Called from any thread. */
  public List<Ledger> ledgers() {
    return owned.values().stream().map(Owned::ledger).toList();
  }

  public Sweeps sweeps() {
    return starts.sweeps();
  }

  public boolean wereEverAssigned() {
    return assignmentCount > 0;
  }

  /** How often this run has taken partitions on. */
  public int assignmentCount() {
    return assignmentCount;
  }

  @Override
  public Mono<Map<String, Checkpoint>> lastKnown(Set<String> names) {
    return starts.lastKnown(names);
  }

  @Override
  public Mono<Map<String, Position>> assign(List<Partition> partitions) {
    int asking = readers.get();
    return starts
        .find(partitions)
        .flatMap(
            found ->
                onLoop(
                    reply ->
                        reply.success(asking == readers.get() ? openPartitions(found) : Map.of())));
  }

  @Override
  public String pipelineName() {
    return plan.name();
  }

  @Override
  public boolean hasCheckpointStore() {
    return plan.checkpoints() != null;
  }

  private Map<String, Position> openPartitions(List<Start> found) {
    Map<String, Position> positions = new HashMap<>();
    Map<String, Owned> taken = new HashMap<>();
    for (Start start : found) {
      String name = start.partition().name();
      positions.compute(name, (same, none) -> start.position());
      var decoder = new PartitionDecoder(name, plan.format(), declarations, start.formatState());
      taken.put(name, new Owned(starts.openLedger(start), decoder.reportingTo(notices)));
      for (MarkKeeper keeper : keepers) {
        keeper.resumed(name, start.isBehind(keeper.sinkIndex()));
      }
      // Since this run last had the partition, a destination may have lost what it wrote.
      sinks.stream().filter(sink -> sink.marks() != null).forEach(SinkBuffer::forgetWrites);
    }
    drop(taken.keySet());
    owned.putAll(taken);
    assignmentCount++;
    return positions;
  }

  @Override
  public Mono<Map<String, Checkpoint>> revoke(Set<String> names) {
    return this.<Map<String, Checkpoint>>onLoop(
            reply -> {
              var revocation = new Revocation(names, reply);
              revocations.add(revocation);
              loop.after(REVOKE_WAIT, () -> finish(revocation));
            })
        .flatMap(this::storeIfPossible);
  }

  /** Ends the revocations that have nothing left to wait for. */
  public void advance() {
    for (Revocation revocation : List.copyOf(revocations)) {
      List<Ledger> ledgers = ledgersOf(revocation.names).toList();
      if (closing
          || (ledgers.stream().allMatch(Ledger::isDrained)
              && keepers.stream().noneMatch(keeper -> keeper.isBusy(ledgers)))) {
        finish(revocation);
      }
    }
  }

  public List<MarkKeeper> markKeepers() {
    return keepers;
  }

  public boolean isRevoking() {
    return !revocations.isEmpty();
  }

  /** Gives up every partition with no commit, so that a new reader takes them on from the marks. */
  public void dropForReplay() {
    readers.incrementAndGet();
    ledgers().forEach(starts::remember);
    drop(Set.copyOf(owned.keySet()));
    keepers.forEach(MarkKeeper::reset);
  }

  /** Removes the marks if no checkpoint outlives the run. Never fails. */
  public Mono<Void> removeUnreferencedMarks() {
    List<Ledger> ledgers = starts.checkpointsOutliveRun() ? List.of() : ledgers();
    return Mono.when(keepers.stream().map(keeper -> keeper.remove(ledgers)).toList());
  }

  private void finish(Revocation revocation) {
    if (revocations.remove(revocation)) {
      Map<String, Checkpoint> last = Ledger.uncommitted(ledgersOf(revocation.names).toList());
      drop(revocation.names);
      revocation.reply.success(closing ? Map.of() : last);
    }
  }

  /** If this fails, the next owner only reads a little again. */
  private Mono<Map<String, Checkpoint>> storeIfPossible(Map<String, Checkpoint> checkpoints) {
    CheckpointStore store = plan.checkpoints();
    if (store == null || checkpoints.isEmpty()) {
      return Mono.just(checkpoints);
    }
    return loop.within(StartFinder.STORE_TIMEOUT, () -> store.save(plan.name(), checkpoints))
        .thenReturn(checkpoints)
        .onErrorReturn(Map.of());
  }

  @Override
  public void lose(Set<String> names) {
    loop.post(() -> drop(names));
  }

  /** The last commit has been tried, so a source that leaves its group has nothing to add. */
  public void close() {
    closing = true;
    keepers.forEach(MarkKeeper::reset);
  }

  private void drop(Set<String> names) {
    List<Ledger> dropped = ledgersOf(names).toList();
    dropped.forEach(Ledger::drop);
    owned.keySet().removeAll(names);
    for (SinkBuffer sink : sinks) {
      // No mark vouches for those writes, so the destination may have lost them.
      if (dropped.stream().anyMatch(ledger -> ledger.hasReadPastMark(sink.index()))) {
        sink.forgetWrites();
      }
    }
    if (!dropped.isEmpty()) {
      sinks.forEach(SinkBuffer::abandonOrphans);
    }
  }

  private Stream<Ledger> ledgersOf(Set<String> names) {
    return names.stream().map(owned::get).filter(Objects::nonNull).map(Owned::ledger);
  }

  private <T> Mono<T> onLoop(Consumer<MonoSink<T>> task) {
    return Mono.create(
        reply -> {
          Runnable answer =
              () -> {
                try {
                  task.accept(reply);
                } catch (SetupException e) {
                  reply.error(e);
                }
              };
          if (!loop.post(answer)) {
            reply.error(new UnavailableException("the run has ended"));
          }
        });
  }
}
