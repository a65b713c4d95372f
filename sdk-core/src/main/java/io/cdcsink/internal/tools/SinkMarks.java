package io.cdcsink.internal.tools;

import static java.util.Objects.requireNonNull;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.SecondStage;
import io.cdcsink.internal.marks.MarkIndex;
import io.cdcsink.internal.marks.MarkRecovery;
import io.cdcsink.internal.marks.MarkStore;
import io.cdcsink.internal.marks.PartitionMark;
import io.cdcsink.internal.marks.Sweeps;
import io.cdcsink.sink.Marks;
import io.cdcsink.source.Partition;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One sink's marks, as a run's start reads and writes them. The sink must be open. */
public final class SinkMarks {
  private static final String WRITER = "tool";

  private final Plan plan;
  private final MarkStore store;

  SinkMarks(Plan plan, MarkStore store) {
    this.plan = plan;
    this.store = store;
  }

  /** For texts of a tool's own. */
  public Marks marks() {
    return store.marks();
  }

  /** The tables of which the sink holds rows that were read from the source database. */
  public Mono<Set<Table>> tablesFromSource() {
    return store.backfills().tables().map(Map::keySet);
  }

  public Mono<SweptRows> sweptRows() {
    return Sweeps.Place.in(store, plan.source()).read().map(SweptRows::new);
  }

  public Mono<SweptRows> add(SweptRows swept) {
    return swept
        .sweeps
        .shareWith(List.of(Sweeps.Place.in(store, plan.source())))
        .map(SweptRows::new);
  }

  /** Call it before writing rows that the log may never have had. */
  public Mono<Void> noteRowsFromSource(Collection<Table> tables) {
    return noteBackfilled(tables, Instant.EPOCH);
  }

  /** Clears the notices of the tables' migrations from before this source time. */
  public Mono<Void> noteBackfilled(Collection<Table> tables, Instant began) {
    // Documents come from the state, which can always refill a copy.
    return plan.database() instanceof SecondStage.Joins
        ? Mono.empty()
        : store.backfills().addTables(tables, began);
  }

  /** For the changed pipeline's next start, while the old pipeline still owns the checkpoints. */
  public Mono<Void> leaveCheckpoints(Map<String, Checkpoint> checkpoints) {
    return store.backfills().leaveCheckpoints(checkpoints);
  }

  /** How far the sink had come in partitions whose checkpoints the source has lost. */
  public Mono<Map<String, Checkpoint>> lastKnown(Set<String> partitions) {
    return new MarkIndex(store, plan.source()).read(partitions);
  }

  /** Whether the destination has lost rows. If so, this readies it for them. Not during a run. */
  public Mono<Boolean> findLoss(Map<String, Checkpoint> checkpoints) {
    List<MarkRecovery.Start> starts =
        starts(checkpoints).stream()
            .filter(
                start ->
                    requireNonNull(start.checkpoint()).marks().containsKey(store.sink().name()))
            .toList();
    return starts.isEmpty()
        ? Mono.just(false)
        : resume(starts)
            .map(
                marks ->
                    IntStream.range(0, starts.size())
                        .anyMatch(
                            i ->
                                marks.get(i).mark().offset()
                                    < requireNonNull(starts.get(i).checkpoint())
                                        .position()
                                        .offset()));
  }

  /** The checkpoints with new marks, which say that the sink is whole there. Not during a run. */
  public Mono<Map<String, Checkpoint>> markAsWhole(Map<String, Checkpoint> checkpoints) {
    Map<String, Checkpoint> marked = new TreeMap<>(checkpoints);
    marked.replaceAll((partition, checkpoint) -> withMark(checkpoint, null));
    List<MarkRecovery.Start> starts = starts(marked);
    return resume(starts)
        .delayUntil(marks -> new MarkIndex(store, plan.source()).write(starts, marks))
        .map(
            marks -> {
              Iterator<PartitionMark> next = marks.iterator();
              marked.replaceAll(
                  (partition, checkpoint) -> withMark(checkpoint, next.next().reference()));
              return marked;
            });
  }

  private Checkpoint withMark(Checkpoint checkpoint, @Nullable String reference) {
    Map<String, String> marks = new HashMap<>(checkpoint.marks());
    marks.compute(store.sink().name(), (sink, old) -> reference);
    return checkpoint.withMarks(marks);
  }

  private static List<MarkRecovery.Start> starts(Map<String, Checkpoint> checkpoints) {
    return checkpoints.entrySet().stream()
        .map(
            e ->
                new MarkRecovery.Start(
                    new Partition(e.getKey(), e.getValue().logId(), null, 0), e.getValue()))
        .toList();
  }

  private Mono<List<PartitionMark>> resume(List<MarkRecovery.Start> starts) {
    return MarkRecovery.run(
        store,
        starts,
        () -> HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()),
        WRITER,
        List.of());
  }
}
