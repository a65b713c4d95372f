package io.cdcsink.internal.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.plan.Revisions;
import io.cdcsink.internal.marks.Resumption;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The partitions that this run owns: taking them on from their checkpoints, and giving them up. */
final class Partitions implements Assignments {
  private static final Duration STORE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration REVOKE_WAIT = Duration.ofSeconds(5);

  private final Context context;
  private final List<SinkBuffer> sinks;
  private final Set<String> sinkNames;
  private final Revision revision;
  private final Map<String, Owned> owned = new ConcurrentHashMap<>();
  private final List<Revocation> revocations = new ArrayList<>();
  // What this run had of the partitions that it gave up in order to read them again.
  private final Map<String, Remembered> remembered = new ConcurrentHashMap<>();
  private final List<MarkKeeper> keepers;
  private final AtomicInteger readers = new AtomicInteger();
  private boolean everAssigned;
  private boolean closing;

  record Owned(Ledger ledger, Decoding decoding) {}

  private record Remembered(String logId, @Nullable Checkpoint committed, long delivered) {}

  private record Revocation(Set<String> names, MonoSink<Map<String, Checkpoint>> reply) {}

  Partitions(Context context, List<SinkBuffer> sinks) {
    this.context = context;
    this.sinks = sinks;
    this.sinkNames =
        sinks.stream().map(SinkBuffer::name).collect(Collectors.toCollection(LinkedHashSet::new));
    revision = Revisions.of(context.plan());
    keepers = sinks.stream().map(SinkBuffer::marks).filter(Objects::nonNull).toList();
  }

  @Nullable Owned get(String partition) {
    return owned.get(partition);
  }

  /** Called from any thread. */
  List<Ledger> ledgers() {
    return owned.values().stream().map(Owned::ledger).toList();
  }

  boolean wereEverAssigned() {
    return everAssigned;
  }

  private Mono<Map<String, Checkpoint>> stored() {
    CheckpointStore store = context.plan().checkpoints();
    return store == null
        ? Mono.just(Map.of())
        : context
            .loop()
            .within(STORE_TIMEOUT, () -> store.load(context.plan().name()))
            .single()
            .onErrorMap(Partitions::blameStore);
  }

  @Override
  public Mono<Map<String, Checkpoint>> lastKnown(Set<String> names) {
    return LastKnown.lowest(
        names,
        hasCheckpointStore()
            ? stored().flux()
            : Flux.fromIterable(keepers).flatMap(keeper -> keeper.lastKnown(names)));
  }

  @Override
  public Mono<Map<String, Position>> assign(List<Partition> partitions) {
    int asking = readers.get();
    return stored()
        .map(checkpoints -> partitions.stream().map(p -> start(p, checkpoints)).toList())
        .doOnNext(starts -> Continuity.check(starts, sinkNames, revision))
        .delayUntil(this::findMarks)
        .flatMap(
            starts ->
                onLoop(
                    reply -> reply.success(asking == readers.get() ? takeOn(starts) : Map.of())));
  }

  private Start start(Partition partition, Map<String, Checkpoint> stored) {
    Checkpoint checkpoint =
        hasCheckpointStore() ? stored.get(partition.name()) : partition.checkpoint();
    Remembered before = remembered.get(partition.name());
    long delivered = -1;
    if (before != null && before.logId.equals(partition.logId())) {
      checkpoint = checkpointsLast() ? checkpoint : before.committed;
      // A checkpoint that has gone back was restored, and so may the other sinks have been.
      delivered = offset(checkpoint) < offset(before.committed) ? -1 : before.delivered;
    }
    return new Start(partition, checkpoint, new ConcurrentHashMap<>(), delivered);
  }

  private static long offset(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? -1 : checkpoint.position().offset();
  }

  private boolean checkpointsLast() {
    return hasCheckpointStore() || context.plan().source().keepsCheckpoints();
  }

  private Mono<Void> findMarks(List<Start> starts) {
    List<Resumption.Start> asked =
        starts.stream().map(s -> new Resumption.Start(s.partition(), s.checkpoint())).toList();
    return Flux.fromIterable(keepers)
        .flatMap(
            keeper ->
                keeper
                    .resume(asked)
                    .doOnNext(
                        marks ->
                            IntStream.range(0, marks.size())
                                .forEach(
                                    i ->
                                        starts
                                            .get(i)
                                            .marks()
                                            .put(keeper.sinkIndex(), marks.get(i)))))
        .then();
  }

  @Override
  public String pipelineName() {
    return context.plan().name();
  }

  @Override
  public boolean hasCheckpointStore() {
    return context.plan().checkpoints() != null;
  }

  private static CdcException blameStore(Throwable error) {
    CdcException failure = Failures.ofIo(error);
    return failure instanceof SetupException
        ? failure
        : new UnavailableException(
            "its checkpoints cannot be loaded: " + failure.getMessage(), failure);
  }

  private Map<String, Position> takeOn(List<Start> starts) {
    Map<String, Position> positions = new HashMap<>();
    Map<String, Owned> taken = new HashMap<>();
    for (Start start : starts) {
      String name = start.partition().name();
      positions.compute(name, (same, none) -> start.position());
      var decoding = new Decoding(context.plan().format(), start.formatState());
      taken.put(
          name,
          new Owned(
              new Ledger(start, sinkNames, revision, context.loop().now()),
              decoding.reportingTo(context.notices())));
      remembered.remove(name);
      for (MarkKeeper keeper : keepers) {
        keeper.resumed(name, start.isBehind(keeper.sinkIndex()));
      }
      // Since this run last had the partition, a destination may have lost what it wrote.
      sinks.stream().filter(sink -> sink.marks() != null).forEach(SinkBuffer::forgetWrites);
    }
    drop(taken.keySet());
    owned.putAll(taken);
    everAssigned = true;
    return positions;
  }

  @Override
  public Mono<Map<String, Checkpoint>> revoke(Set<String> names) {
    return this.<Map<String, Checkpoint>>onLoop(
            reply -> {
              var revocation = new Revocation(names, reply);
              revocations.add(revocation);
              context.loop().after(REVOKE_WAIT, () -> finish(revocation));
            })
        .flatMap(this::storeIfPossible);
  }

  /** Ends the revocations that have nothing left to wait for. */
  void advance() {
    for (Revocation revocation : List.copyOf(revocations)) {
      List<Ledger> ledgers = ledgersOf(revocation.names).toList();
      if (closing
          || (ledgers.stream().allMatch(Ledger::isDrained)
              && keepers.stream().noneMatch(keeper -> keeper.isBusy(ledgers)))) {
        finish(revocation);
      }
    }
  }

  List<MarkKeeper> markKeepers() {
    return keepers;
  }

  boolean isRevoking() {
    return !revocations.isEmpty();
  }

  /** Gives up every partition with no commit, so that a new reader takes them on from the marks. */
  void dropForReplay() {
    readers.incrementAndGet();
    for (Ledger ledger : ledgers()) {
      remembered.put(
          ledger.partition,
          new Remembered(ledger.logId(), ledger.lastCommitted(), ledger.delivered()));
    }
    drop(Set.copyOf(owned.keySet()));
    keepers.forEach(MarkKeeper::reset);
  }

  /** Removes the marks if no checkpoint outlives the run. Never fails. */
  Mono<Void> removeUnreferencedMarks() {
    List<Ledger> ledgers = checkpointsLast() ? List.of() : ledgers();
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
    CheckpointStore store = context.plan().checkpoints();
    if (store == null || checkpoints.isEmpty()) {
      return Mono.just(checkpoints);
    }
    return context
        .loop()
        .within(STORE_TIMEOUT, () -> store.save(context.plan().name(), checkpoints))
        .thenReturn(checkpoints)
        .onErrorReturn(Map.of());
  }

  @Override
  public void lose(Set<String> names) {
    context.loop().post(() -> drop(names));
  }

  /** The last commit has been tried, so a source that leaves its group has nothing to add. */
  void close() {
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
          if (!context.loop().post(answer)) {
            reply.error(new UnavailableException("the run has ended"));
          }
        });
  }
}
