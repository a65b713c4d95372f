package io.cdcsink.internal.marks;

import static java.util.Objects.requireNonNullElse;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.marks.TargetCheck.WatchedTargets;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One round of checking that a sink has lost nothing, and of moving its marks forward. */
public final class MarkRound {
  private final MarkStore store;
  private final List<Request> requests;
  private final List<List<Change>> recent;
  private final Map<PartitionMark, Mark> moved = new LinkedHashMap<>();
  private final Map<PartitionMark, Mark> rewound = new LinkedHashMap<>();
  private final Map<String, String> lostTargets = new HashMap<>();

  /**
   * How far one partition is finished.
   *
   * @param mayLackWrites whether a restart of the server could have lost writes that no mark covers
   */
  public record Request(
      PartitionMark partition,
      @Nullable Position finished,
      Map<String, String> formatState,
      BooleanSupplier mayLackWrites) {}

  /** The result of a round. */
  public enum Finding {
    INTACT,
    /** The server restarted, and may have lost the last writes. */
    RESTARTED,
    /** Another owner has written a mark, perhaps over one that showed a loss. */
    CONTESTED,
    LOST
  }

  private MarkRound(MarkStore store, List<Request> requests) {
    this.store = store;
    this.requests = requests;
    recent = requests.stream().map(request -> request.partition.recentChanges()).toList();
  }

  /** The marks move only if the sink is {@link Finding#INTACT}. */
  public static Mono<Finding> run(MarkStore store, List<Request> requests) {
    var round = new MarkRound(store, requests);
    return round.checkTargets().then(Mono.defer(round::writeClaimsThenProofs));
  }

  /** Whether nothing has happened to the destination since the last round. It writes nothing. */
  public static Mono<Boolean> isUnchanged(MarkStore store, Collection<PartitionMark> partitions) {
    Map<PartitionMark, Mark> known = new LinkedHashMap<>();
    partitions.forEach(partition -> known.put(partition, partition.mark));
    List<WatchedTargets> watchedSets =
        known.values().stream().map(mark -> new WatchedTargets(mark.targets(), List.of())).toList();
    return Mono.zip(
        store.read(partitions),
        TargetCheck.areUnchanged(store.marks().probe(), watchedSets),
        (storedMarks, targetsUnchanged) ->
            targetsUnchanged
                && known.entrySet().stream()
                    .allMatch(
                        e ->
                            e.getKey().generation.equals(storedMarks.generation())
                                && store.compare(e.getKey(), e.getValue(), storedMarks)
                                    == Finding.INTACT));
  }

  private Mono<Void> checkTargets() {
    return TargetCheck.locate(store.marks().probe(), recent)
        .map(
            witnesses ->
                IntStream.range(0, requests.size())
                    .mapToObj(
                        i ->
                            new WatchedTargets(
                                requests.get(i).partition.mark.targets(), witnesses.get(i)))
                    .toList())
        .delayUntil(watchedSets -> TargetCheck.run(store.marks().probe(), watchedSets))
        .doOnNext(
            watchedSets ->
                IntStream.range(0, requests.size())
                    .forEach(i -> plan(requests.get(i), watchedSets.get(i))))
        .then();
  }

  private void plan(Request request, WatchedTargets watched) {
    lostTargets.putAll(watched.lost);
    if (!watched.lost.isEmpty()) {
      rewound.put(request.partition, watched.markAtBeginning());
    }
    Mark mark = request.partition.mark;
    var finished = new Mark(request.finished, request.formatState, watched.targets);
    // While another sink reads the log again, this one's mark stays ahead.
    Mark next = finished.offset() < mark.offset() ? mark.with(watched.targets) : finished;
    if (!next.equals(mark)) {
      moved.put(request.partition, next);
    }
  }

  private Mono<Finding> writeClaimsThenProofs() {
    if (!lostTargets.isEmpty()) {
      // Here as well as on resuming, since no stored mark may know these targets yet.
      return store
          .marks()
          .prepareRefill(lostTargets, "")
          // Stored at once, since the witnesses may be written again before the next look.
          .then(store.write(rewound, PartitionMark::claimName))
          .thenReturn(Finding.LOST);
    }
    return moved.isEmpty()
        ? ifIntact(this::writeProofs)
        : ifIntact(
            storedMarks ->
                store.write(moved, PartitionMark::claimName).then(ifIntact(this::writeProofs)));
  }

  private Mono<Finding> ifIntact(Function<MarkStore.StoredMarks, Mono<Finding>> next) {
    return store
        .read(requests.stream().map(Request::partition).toList())
        .flatMap(
            storedMarks -> {
              Finding finding = classify(storedMarks);
              return finding == Finding.INTACT ? next.apply(storedMarks) : Mono.just(finding);
            });
  }

  private Finding classify(MarkStore.StoredMarks storedMarks) {
    for (Request request : requests) {
      PartitionMark partition = request.partition;
      if (store.compare(partition, partition.mark, storedMarks) == Finding.LOST) {
        partition.fellTo =
            requireNonNullElse(partition.lowestIn(storedMarks.parts()), Mark.BEGINNING);
      }
    }
    Finding finding = Finding.INTACT;
    for (Request request : requests) {
      PartitionMark partition = request.partition;
      Finding ofMarks = store.compare(partition, partition.mark, storedMarks);
      if (ofMarks != Finding.INTACT) {
        return ofMarks;
      }
      if (!partition.generation.equals(storedMarks.generation())
          && request.mayLackWrites.getAsBoolean()) {
        finding = Finding.RESTARTED;
      }
    }
    return finding;
  }

  private Mono<Finding> writeProofs(MarkStore.StoredMarks storedMarks) {
    return store
        .write(moved, PartitionMark::proofName)
        .then(
            Mono.fromSupplier(
                () -> {
                  String note = store.marks().note();
                  for (int i = 0; i < requests.size(); i++) {
                    PartitionMark partition = requests.get(i).partition;
                    partition.note = note.isEmpty() ? partition.note : note;
                    partition.generation = storedMarks.generation();
                    partition.mark = moved.getOrDefault(partition, partition.mark);
                    partition.forget(recent.get(i));
                  }
                  return Finding.INTACT;
                }));
  }
}
