package io.cdcsink.internal.marks;

import static io.cdcsink.internal.shared.Versions.isBefore;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.cdcsink.change.Change;
import io.cdcsink.change.Table;
import io.cdcsink.internal.marks.Mark.Target;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.RowProbe;
import io.cdcsink.sink.RowProbe.Stored;
import io.cdcsink.sink.RowProbe.Witness;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * One look at the targets of some marks. A target has lost rows if its generation has changed and a
 * witness is gone. Either alone is no loss: a vacuum changes the generation, and a cascading
 * foreign key removes a row.
 */
final class TargetCheck {
  private static final int OLD_WITNESSES = 3;
  private static final int MAX_TARGETS = 1_000;

  private final RowProbe probe;
  private final List<WatchedTargets> watchedSets;
  private final Map<Witness, State> states = new HashMap<>();
  private Map<String, String> generations = Map.of();

  private enum State {
    LIVE,
    DELETED,
    LOST
  }

  /** A new witness, and the table that its row came from. */
  record NewWitness(Witness witness, Table source) {}

  /**
   * One mark's targets, their new witnesses, and the targets that the check found to have lost
   * rows.
   */
  static final class WatchedTargets {
    final Map<String, Target> targets;
    final Map<String, String> lost = new HashMap<>();
    private final Map<String, List<Witness>> newWitnesses;

    private final Map<String, Table> sources = new HashMap<>();

    WatchedTargets(Map<String, Target> targets, List<NewWitness> newWitnesses) {
      this.targets = new HashMap<>(targets);
      this.newWitnesses =
          newWitnesses.stream()
              .map(NewWitness::witness)
              .distinct()
              .collect(groupingBy(Witness::target));
      targets.forEach((name, target) -> sources.put(name, target.source()));
      newWitnesses.forEach(next -> sources.put(next.witness.target(), next.source));
    }

    /** The mark for a refill. The other targets stay watched, since they too can be emptied. */
    Mark markAtBeginning() {
      Map<String, Target> intact = new HashMap<>(targets);
      intact.keySet().removeAll(lost.keySet());
      return Mark.BEGINNING.with(intact);
    }

    private Stream<String> names() {
      return Stream.concat(targets.keySet().stream(), newWitnesses.keySet().stream()).distinct();
    }

    private List<Witness> witnessesOf(String name) {
      return Stream.concat(
              Stream.ofNullable(targets.get(name)).flatMap(target -> target.witnesses().stream()),
              newWitnesses.getOrDefault(name, List.of()).stream())
          .toList();
    }

    private boolean hasGeneration(String name, Map<String, String> generations) {
      Target known = targets.get(name);
      return known != null && known.generation().equals(generations.get(name));
    }
  }

  private TargetCheck(RowProbe probe, List<WatchedTargets> watchedSets) {
    this.probe = probe;
    this.watchedSets = watchedSets;
  }

  /** The witnesses of each list of changes, from one call. */
  static Mono<List<List<NewWitness>>> locate(@Nullable RowProbe probe, List<List<Change>> changes) {
    List<Change> all = changes.stream().flatMap(List::stream).toList();
    if (probe == null || all.isEmpty()) {
      return Mono.just(changes.stream().map(none -> List.<NewWitness>of()).toList());
    }
    return probe
        .locate(all)
        .map(List::iterator)
        .map(
            next ->
                changes.stream()
                    .map(
                        own ->
                            own.stream().map(c -> new NewWitness(next.next(), c.table())).toList())
                    .toList());
  }

  /** Whether every target has the generation that its mark knows. It looks up no row. */
  static Mono<Boolean> areUnchanged(@Nullable RowProbe probe, List<WatchedTargets> watchedSets) {
    if (probe == null) {
      return Mono.just(true);
    }
    return new TargetCheck(probe, watchedSets)
        .currentGenerations()
        .map(
            now ->
                watchedSets.stream()
                    .allMatch(s -> s.names().allMatch(n -> s.hasGeneration(n, now))));
  }

  /** Updates each mark's targets, and notes the targets that have lost rows. */
  static Mono<Void> run(@Nullable RowProbe probe, List<WatchedTargets> watchedSets) {
    if (probe == null) {
      return Mono.empty();
    }
    var check = new TargetCheck(probe, watchedSets);
    return check
        .currentGenerations()
        .flatMap(check::look)
        .then(Mono.fromRunnable(() -> watchedSets.forEach(check::update)));
  }

  private Mono<Void> look(Map<String, String> current) {
    generations = current;
    states.clear();
    return findWitnesses()
        .then(Mono.defer(() -> states.containsValue(State.LOST) ? confirmLosses() : Mono.empty()));
  }

  private Mono<Map<String, String>> currentGenerations() {
    Set<String> names = watchedSets.stream().flatMap(WatchedTargets::names).collect(toSet());
    return names.isEmpty() ? Mono.just(Map.of()) : probe.generations(names);
  }

  private Stream<String> namesToProbe(WatchedTargets watched) {
    return watched
        .names()
        .filter(
            name ->
                watched.newWitnesses.containsKey(name)
                    || !watched.hasGeneration(name, generations));
  }

  private Mono<Void> findWitnesses() {
    List<Witness> wanted = new ArrayList<>();
    watchedSets.forEach(s -> namesToProbe(s).forEach(name -> wanted.addAll(s.witnessesOf(name))));
    return wanted.isEmpty()
        ? Mono.empty()
        : probe
            .find(wanted)
            .doOnNext(
                found ->
                    IntStream.range(0, wanted.size())
                        .forEach(
                            i -> states.put(wanted.get(i), classify(wanted.get(i), found.get(i)))))
            .then();
  }

  private static State classify(Witness witness, Stored stored) {
    Guard row = stored.row();
    Guard deletion = stored.deletion();
    if (row != null) {
      return isOlder(row, witness.guard()) ? State.LOST : State.LIVE;
    }
    return witness.guard().deleted() || (deletion != null && !isOlder(deletion, witness.guard()))
        ? State.DELETED
        : State.LOST;
  }

  private static boolean isOlder(Guard one, Guard other) {
    return isBefore(one.version(), other.version());
  }

  /** A look shows nothing if a target was emptied or swapped meanwhile, so it is taken again. */
  private Mono<Void> confirmLosses() {
    return currentGenerations()
        .flatMap(
            now -> {
              if (!now.equals(generations)) {
                return look(now);
              }
              watchedSets.forEach(this::noteLosses);
              shareLosses();
              return Mono.empty();
            });
  }

  /** A target loses the rows of every partition, also of one whose witnesses were written again. */
  private void shareLosses() {
    Set<Map.Entry<String, String>> losses =
        watchedSets.stream().flatMap(s -> Map.copyOf(s.lost).entrySet().stream()).collect(toSet());
    for (WatchedTargets watched : watchedSets) {
      watched.targets.forEach(
          (name, target) -> {
            if (losses.contains(Map.entry(name, target.generation()))) {
              watched.lost.put(name, target.generation());
            }
          });
    }
  }

  private void noteLosses(WatchedTargets watched) {
    for (String name : namesToProbe(watched).toList()) {
      if (!watched.hasGeneration(name, generations)
          && watched.witnessesOf(name).stream().anyMatch(w -> states.get(w) == State.LOST)) {
        Target known = watched.targets.get(name);
        watched.lost.put(name, known == null ? "" : known.generation());
      }
    }
  }

  /** Old witnesses show a target that was emptied, and the newest one that was restored. */
  private void update(WatchedTargets watched) {
    for (String name : namesToProbe(watched).toList()) {
      List<Witness> all = watched.witnessesOf(name);
      Witness newest = all.get(all.size() - 1);
      List<Witness> kept =
          Stream.concat(
                  all.stream()
                      .filter(w -> states.get(w) == State.LIVE && !w.row().equals(newest.row()))
                      .limit(OLD_WITNESSES),
                  Stream.of(newest).filter(w -> states.get(w) != State.LOST))
              .toList();
      if (kept.isEmpty()) {
        watched.targets.remove(name);
      } else if (watched.targets.size() < MAX_TARGETS || watched.targets.containsKey(name)) {
        watched.targets.put(
            name,
            new Target(
                requireNonNull(generations.get(name)),
                kept,
                requireNonNull(watched.sources.get(name))));
      }
    }
  }
}
