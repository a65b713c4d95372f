package io.cdcsink.internal.engine.progress;

import static java.util.stream.Collectors.toSet;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Failures;
import io.cdcsink.internal.engine.runtime.Loop;
import io.cdcsink.internal.marks.MarkRecovery;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.internal.marks.Sweeps;
import io.cdcsink.internal.revision.Revision;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Finds where a run goes on in each partition, from its checkpoint and the sinks' marks. */
public final class StartFinder {
  public static final Duration STORE_TIMEOUT = Duration.ofSeconds(5);
  private static final BinaryOperator<Checkpoint> LOWER =
      BinaryOperator.minBy(Comparator.comparingLong(StartFinder::offset));

  private final Plan plan;
  private final Revision revision;
  private final List<MarkKeeper> keepers;
  private final Loop loop;
  private final Map<String, Remembered> remembered = new ConcurrentHashMap<>();
  private volatile Sweeps sweeps = Sweeps.NONE;

  /** This run's progress in a partition that the run gave up in order to read it again. */
  private record Remembered(String logId, @Nullable Checkpoint committed, long delivered) {}

  public StartFinder(Plan plan, Revision revision, List<MarkKeeper> keepers, Loop loop) {
    this.plan = plan;
    this.revision = revision;
    this.keepers = keepers;
    this.loop = loop;
  }

  /** Fails if going on would miss changes. From any thread. */
  public Mono<List<Start>> find(List<Partition> partitions) {
    return stored()
        .map(checkpoints -> partitions.stream().map(p -> start(p, checkpoints)).toList())
        .flatMap(
            starts ->
                checked(starts)
                    .onErrorResume(
                        SetupException.class,
                        stop -> afterBackfill(starts).switchIfEmpty(Mono.error(stop))))
        .delayUntil(
            starts -> Flux.fromIterable(keepers).flatMap(keeper -> addMarks(keeper, starts)))
        .delayUntil(starts -> loadSweeps());
  }

  /** As of the last start. A sweep during the run leaves its tombstones in every sink. */
  public Sweeps sweeps() {
    return sweeps;
  }

  private Mono<Sweeps> loadSweeps() {
    List<Sweeps.Place> places = new ArrayList<>();
    keepers.forEach(keeper -> places.add(Sweeps.Place.in(keeper.store(), plan.source())));
    CheckpointStore store = plan.checkpoints();
    if (store != null) {
      places.add(Sweeps.Place.in(store, plan.name()));
    }
    return places.isEmpty()
        ? Mono.empty()
        : loop.within(STORE_TIMEOUT.multipliedBy(places.size()), () -> sweeps.shareWith(places))
            .doOnNext(all -> sweeps = all)
            .onErrorMap(StartFinder::asStoreFailure);
  }

  private Mono<List<Start>> checked(List<Start> starts) {
    return Mono.just(starts).doOnNext(all -> Continuity.check(all, plan.sinkNames(), revision));
  }

  /** The starts that a backfill has left for this pipeline's settings; empty if there are none. */
  private Mono<List<Start>> afterBackfill(List<Start> starts) {
    Set<String> names = starts.stream().map(start -> start.partition().name()).collect(toSet());
    return Flux.fromIterable(keepers)
        .concatMap(
            keeper ->
                loop.within(STORE_TIMEOUT, () -> keeper.store().backfills().checkpoints(names))
                    .flatMap(
                        left ->
                            checked(
                                starts.stream()
                                    .map(start -> start.backTo(left.get(start.partition().name())))
                                    .toList()))
                    .onErrorComplete())
        .next();
  }

  /** How far earlier runs had come: the lowest that the store, or else any sink, knows. */
  public Mono<Map<String, Checkpoint>> lastKnown(Set<String> partitions) {
    Flux<Map<String, Checkpoint>> known =
        plan.checkpoints() != null
            ? stored().flux()
            : Flux.fromIterable(keepers).flatMap(keeper -> keeper.lastKnown(partitions));
    return known
        .flatMapIterable(Map::entrySet)
        .filter(entry -> partitions.contains(entry.getKey()))
        .collect(HashMap::new, (all, entry) -> all.merge(entry.getKey(), entry.getValue(), LOWER));
  }

  /** Keeps a partition's progress for when this run takes the partition on again. */
  public void remember(Ledger ledger) {
    remembered.put(
        ledger.partition(),
        new Remembered(ledger.logId(), ledger.lastCommitted(), ledger.delivered()));
  }

  /** The ledger of a partition that is being taken on. */
  public Ledger openLedger(Start start) {
    remembered.remove(start.partition().name());
    return new Ledger(start, plan.sinkNames(), revision, loop.now());
  }

  public boolean checkpointsOutliveRun() {
    return plan.checkpoints() != null || plan.source().keepsCheckpoints();
  }

  private Mono<Map<String, Checkpoint>> stored() {
    CheckpointStore store = plan.checkpoints();
    return store == null
        ? Mono.just(Map.of())
        : loop.within(STORE_TIMEOUT, () -> store.load(plan.name()))
            .single()
            .onErrorMap(StartFinder::asStoreFailure);
  }

  private static CdcException asStoreFailure(Throwable error) {
    CdcException failure = Failures.ofIo(error);
    return failure instanceof SetupException
        ? failure
        : new UnavailableException(
            "its checkpoints cannot be loaded: " + failure.getMessage(), failure);
  }

  private Start start(Partition partition, Map<String, Checkpoint> stored) {
    Checkpoint checkpoint =
        plan.checkpoints() != null ? stored.get(partition.name()) : partition.checkpoint();
    Remembered before = remembered.get(partition.name());
    long delivered = -1;
    if (before != null && before.logId.equals(partition.logId())) {
      checkpoint = checkpointsOutliveRun() ? checkpoint : before.committed;
      // A checkpoint that has gone back was restored, and so may the other sinks have been.
      delivered = offset(checkpoint) < offset(before.committed) ? -1 : before.delivered;
    }
    checkpoint = StateRefill.at(plan, partition, checkpoint, revision, loop::randomId);
    return new Start(partition, checkpoint, new ConcurrentHashMap<>(), delivered);
  }

  private static long offset(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? -1 : checkpoint.position().offset();
  }

  private static Mono<List<PartitionMark>> addMarks(MarkKeeper keeper, List<Start> starts) {
    return keeper
        .resume(
            starts.stream()
                .map(s -> new MarkRecovery.Start(s.partition(), s.checkpoint()))
                .toList())
        .doOnNext(
            marks -> {
              for (int i = 0; i < marks.size(); i++) {
                starts.get(i).marks().put(keeper.sinkIndex(), marks.get(i));
              }
            });
  }
}
