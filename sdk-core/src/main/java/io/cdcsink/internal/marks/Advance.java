package io.cdcsink.internal.marks;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.internal.marks.TargetCheck.Subject;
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
public final class Advance {
  private final MarkStore store;
  private final List<Request> requests;
  private final List<List<Change>> recent;
  private final Map<PartitionMark, Mark> moved = new LinkedHashMap<>();
  private final Map<PartitionMark, Mark> voided = new LinkedHashMap<>();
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

  /** What a round found. */
  public enum Finding {
    INTACT,
    /** The server restarted, and may have lost the last writes. */
    RESTARTED,
    /** Another owner has written a mark, perhaps over one that showed a loss. */
    CONTESTED,
    LOST
  }

  private Advance(MarkStore store, List<Request> requests) {
    this.store = store;
    this.requests = requests;
    recent = requests.stream().map(request -> request.partition.recentChanges()).toList();
  }

  /** The marks move only if the sink is {@link Finding#INTACT}. */
  public static Mono<Finding> run(MarkStore store, List<Request> requests) {
    var round = new Advance(store, requests);
    return round.checkTargets().then(Mono.defer(round::claimAndProve));
  }

  /** Whether nothing has happened to the destination since the last round. It writes nothing. */
  public static Mono<Boolean> isUnchanged(MarkStore store, Collection<PartitionMark> partitions) {
    Map<PartitionMark, Mark> known = new LinkedHashMap<>();
    partitions.forEach(partition -> known.put(partition, partition.mark));
    List<Subject> subjects =
        known.values().stream().map(mark -> new Subject(mark.targets(), List.of())).toList();
    return Mono.zip(
        store.read(partitions),
        TargetCheck.areUnchanged(store.marks().probe(), subjects),
        (reading, targetsUnchanged) ->
            targetsUnchanged
                && known.entrySet().stream()
                    .allMatch(
                        e ->
                            e.getKey().generation.equals(reading.generation())
                                && store.compare(e.getKey(), e.getValue(), reading)
                                    == Finding.INTACT));
  }

  private Mono<Void> checkTargets() {
    return TargetCheck.locate(store.marks().probe(), recent)
        .map(
            witnesses ->
                IntStream.range(0, requests.size())
                    .mapToObj(
                        i ->
                            new Subject(requests.get(i).partition.mark.targets(), witnesses.get(i)))
                    .toList())
        .delayUntil(subjects -> TargetCheck.run(store.marks().probe(), subjects))
        .doOnNext(
            subjects ->
                IntStream.range(0, requests.size())
                    .forEach(i -> plan(requests.get(i), subjects.get(i))))
        .then();
  }

  private void plan(Request request, Subject subject) {
    lostTargets.putAll(subject.lost);
    if (!subject.lost.isEmpty()) {
      voided.put(request.partition, subject.markAtBeginning());
    }
    Mark mark = request.partition.mark;
    var finished = new Mark(request.finished, request.formatState, subject.targets);
    // While another sink reads the log again, this one's mark stays ahead.
    Mark next = finished.offset() < mark.offset() ? mark.with(subject.targets) : finished;
    if (!next.equals(mark)) {
      moved.put(request.partition, next);
    }
  }

  private Mono<Finding> claimAndProve() {
    if (!lostTargets.isEmpty()) {
      // Here as well as on resuming, since no stored mark may know these targets yet.
      return store
          .marks()
          .prepareRefill(lostTargets, "")
          // Stored at once, since the witnesses may be written again before the next look.
          .then(store.write(voided, PartitionMark::claimName))
          .thenReturn(Finding.LOST);
    }
    return moved.isEmpty()
        ? ifIntact(this::prove)
        : ifIntact(
            reading -> store.write(moved, PartitionMark::claimName).then(ifIntact(this::prove)));
  }

  private Mono<Finding> ifIntact(Function<MarkStore.Reading, Mono<Finding>> next) {
    return store
        .read(requests.stream().map(Request::partition).toList())
        .flatMap(
            reading -> {
              Finding finding = judge(reading);
              return finding == Finding.INTACT ? next.apply(reading) : Mono.just(finding);
            });
  }

  private Finding judge(MarkStore.Reading reading) {
    Finding finding = Finding.INTACT;
    for (Request request : requests) {
      PartitionMark partition = request.partition;
      Finding ofMarks = store.compare(partition, partition.mark, reading);
      if (ofMarks != Finding.INTACT) {
        return ofMarks;
      }
      if (!partition.generation.equals(reading.generation())
          && request.mayLackWrites.getAsBoolean()) {
        finding = Finding.RESTARTED;
      }
    }
    return finding;
  }

  private Mono<Finding> prove(MarkStore.Reading reading) {
    return store
        .write(moved, PartitionMark::proofName)
        .then(
            Mono.fromSupplier(
                () -> {
                  String note = store.marks().note();
                  for (int i = 0; i < requests.size(); i++) {
                    PartitionMark partition = requests.get(i).partition;
                    partition.note = note.isEmpty() ? partition.note : note;
                    partition.generation = reading.generation();
                    partition.mark = moved.getOrDefault(partition, partition.mark);
                    partition.forget(recent.get(i));
                  }
                  return Finding.INTACT;
                }));
  }
}
