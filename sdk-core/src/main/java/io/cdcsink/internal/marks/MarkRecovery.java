package io.cdcsink.internal.marks;

import io.cdcsink.change.Table;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.internal.decode.TopicState;
import io.cdcsink.internal.marks.MarkRound.Finding;
import io.cdcsink.internal.marks.TargetCheck.WatchedTargets;
import io.cdcsink.internal.shared.RefillAdvice;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.source.Partition;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Finds where one sink goes on in the partitions that a run takes on: at the checkpoint, or earlier
 * if the destination has lost what came before it.
 */
public final class MarkRecovery {
  private final MarkStore store;
  private final List<Entry> entries;
  private final List<PartitionMark> former;
  private final Map<String, String> lostTargets = new HashMap<>();

  /** A partition, and the checkpoint that it has. */
  public record Start(Partition partition, @Nullable Checkpoint checkpoint) {
    long offset() {
      return checkpoint == null ? -1 : checkpoint.position().offset();
    }
  }

  /** {@code isMarked} is false until a checkpoint has referred to the sink's mark. */
  private record Entry(Start start, PartitionMark own, boolean isMarked) {
    boolean isBehind() {
      return own.mark.offset() < start.offset();
    }
  }

  private MarkRecovery(
      MarkStore store,
      List<Start> starts,
      Supplier<String> newId,
      String writer,
      List<PartitionMark> former) {
    this.store = store;
    this.former = former;
    entries = starts.stream().map(start -> entry(start, newId, writer)).toList();
  }

  private Entry entry(Start start, Supplier<String> newId, String writer) {
    String known =
        start.checkpoint == null ? null : start.checkpoint.marks().get(store.sink().name());
    var own = new PartitionMark(store.pipeline(), known == null ? newId.get() : known, writer);
    return new Entry(start, own, known != null);
  }

  /**
   * Gives each partition's mark, in order, once it is stored. It fails with a {@link
   * SetupException} if the log lacks what the sink has lost.
   *
   * @param former the marks under which this run last found a loss
   */
  public static Mono<List<PartitionMark>> run(
      MarkStore store,
      List<Start> starts,
      Supplier<String> newId,
      String writer,
      List<PartitionMark> former) {
    var recovery = new MarkRecovery(store, starts, newId, writer, former);
    List<Entry> entries = recovery.entries;
    return recovery
        .readMarks()
        .then(Mono.defer(recovery::prepareRefill))
        .then(Mono.defer(recovery::storeMarks))
        .thenReturn(entries.stream().map(Entry::own).toList());
  }

  /** Whether {@link #run} would find a loss. It fails alike, and prepares and stores nothing. */
  static Mono<Boolean> preview(MarkStore store, List<Start> starts) {
    var recovery = new MarkRecovery(store, starts, () -> "preview", "", List.of());
    return recovery
        .readMarks()
        .thenMany(Flux.fromIterable(recovery.entries))
        .filter(Entry::isBehind)
        .doOnNext(recovery::requireLog)
        .count()
        .map(behind -> behind > 0);
  }

  private Mono<Void> readMarks() {
    return store
        .read(entries.stream().filter(Entry::isMarked).map(Entry::own).toList())
        .doOnNext(storedMarks -> entries.forEach(entry -> chooseMark(entry, storedMarks)))
        .then(Mono.defer(this::checkTargets));
  }

  private void chooseMark(Entry entry, MarkStore.StoredMarks storedMarks) {
    Mark stored = entry.isMarked ? trustedMark(entry.own, storedMarks.parts()) : null;
    Checkpoint checkpoint = entry.start.checkpoint;
    if (stored == null) {
      entry.own.mark =
          entry.isMarked && !store.expires() ? Mark.BEGINNING : Mark.at(checkpoint, Map.of());
    } else {
      entry.own.mark =
          checkpoint != null && stored.precedes(checkpoint)
              ? stored
              : Mark.at(checkpoint, stored.targets());
    }
    // The copy of a table that has left the sink is the user's to remove.
    entry.own.mark = entry.own.mark.onlyOf(store.takes());
    entry.own.generation = storedMarks.generation();
  }

  private @Nullable Mark trustedMark(PartitionMark own, List<Map<String, String>> parts) {
    Mark stored = own.lowestIn(parts);
    return stored == null
        ? null
        : former.stream()
            .flatMap(mark -> Stream.ofNullable(mark.lossHiddenFrom(own, parts)))
            .filter(seen -> seen.offset() < stored.offset())
            .findAny()
            .orElse(stored);
  }

  private Mono<Void> checkTargets() {
    RowProbe probe = store.marks().probe();
    if (probe == null) {
      return Mono.empty();
    }
    Map<Table, Mono<List<RowProbe.Witness>>> samples = new HashMap<>();
    return Flux.fromIterable(entries)
        .concatMap(
            entry ->
                Flux.fromStream(tablesWithNoMark(entry))
                    .filter(store.takes())
                    .concatMap(
                        table ->
                            samples
                                .computeIfAbsent(table, t -> probe.sample(t).cache())
                                .flatMapIterable(witnesses -> witnesses)
                                .map(witness -> new TargetCheck.NewWitness(witness, table)))
                    .collectList()
                    .map(sampled -> new WatchedTargets(entry.own.mark.targets(), sampled)))
        .collectList()
        .delayUntil(watchedSets -> TargetCheck.run(probe, watchedSets))
        .doOnNext(this::applyTargetCheck)
        .then();
  }

  /** The tables that the sink received before it had marks, according to the checkpoint. */
  private static Stream<Table> tablesWithNoMark(Entry entry) {
    Checkpoint checkpoint = entry.start.checkpoint;
    return entry.isMarked || checkpoint == null
        ? Stream.empty()
        : checkpoint.formatState().values().stream().flatMap(TopicState::lastTableIn);
  }

  private void applyTargetCheck(List<WatchedTargets> watchedSets) {
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      WatchedTargets watched = watchedSets.get(i);
      boolean lost = entry.isMarked && !watched.lost.isEmpty();
      entry.own.mark = lost ? watched.markAtBeginning() : entry.own.mark.with(watched.targets);
      lostTargets.putAll(lost ? watched.lost : Map.of());
    }
  }

  private Mono<Void> prepareRefill() {
    List<Entry> behind = entries.stream().filter(Entry::isBehind).toList();
    String note =
        behind.stream().map(e -> e.own.note).filter(n -> !n.isEmpty()).findFirst().orElse("");
    // The sink comes first: what it needs of the user is needed for a refill after a reset too.
    return behind.isEmpty()
        ? Mono.empty()
        : store
            .marks()
            .prepareRefill(lostTargets, note)
            .then(Mono.fromRunnable(() -> behind.forEach(this::requireLog)));
  }

  private void requireLog(Entry entry) {
    if (entry.start.partition.earliest() > Math.max(0, entry.own.mark.offset())) {
      throw cannotRefill(store.sink().name(), entry.start.partition.name());
    }
  }

  public static SetupException cannotRefill(String sink, String partition) {
    return new SetupException(
        "its destination has lost rows, and %s cannot be read again from before them."
                .formatted(partition)
            + RefillAdvice.of(
                "Or empty the copy, have the source send its tables again, and run",
                List.of(sink)));
  }

  private Mono<Void> storeMarks() {
    Map<PartitionMark, Mark> marks = new LinkedHashMap<>();
    entries.forEach(entry -> marks.put(entry.own, entry.own.mark));
    return store
        .write(marks, PartitionMark::claimName)
        .then(Mono.defer(this::checkNothingWasLostMeanwhile))
        .then(store.write(marks, PartitionMark::proofName));
  }

  private Mono<Void> checkNothingWasLostMeanwhile() {
    List<PartitionMark> trusted =
        entries.stream()
            .filter(entry -> entry.isMarked && entry.own.mark.position() != null)
            .map(Entry::own)
            .toList();
    return trusted.isEmpty()
        ? Mono.empty()
        : store
            .read(trusted)
            .filter(
                now ->
                    trusted.stream()
                        .anyMatch(own -> store.compare(own, own.mark, now) == Finding.LOST))
            .flatMap(now -> Mono.error(new UnavailableException("it has just lost rows")));
  }
}
