package io.cdcsink.simulation.engine;

import io.cdcsink.sink.Marks;
import io.cdcsink.sink.RowProbe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * One instance's way to the copy's marks. It knows how old that instance's last look at them is.
 */
final class CopyMarks implements Marks {
  private static final int SLOW = 100;

  private final World world;
  private final Copy copy;
  private final Instance instance;

  /** By mark: the count of losses at the first read since its last write. */
  private final Map<String, Integer> lookedAt = new HashMap<>();

  private final Map<String, String> written = new HashMap<>();
  private int lossesBeforeLook;
  private long lookEnded = -1;
  private boolean hindered;

  CopyMarks(World world, Instance instance) {
    this.world = world;
    this.copy = world.copy;
    this.instance = instance;
  }

  /** The count of losses when the look that has just ended began; with no such look, now. */
  int lossesKnown() {
    return lookEnded == world.clock.now() ? lossesBeforeLook : copy.losses.count();
  }

  /** Whether a call has failed or was slow, or a mark was not as this instance had left it. */
  boolean wasHindered() {
    return hindered || instance.lostPartitions || copy.losses.count() > 0;
  }

  @Override
  public Mono<String> generation() {
    return look(copy.losses.count(), copy.losses::serverGeneration);
  }

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    int known = lossesKnown();
    names.forEach(name -> lookedAt.putIfAbsent(idOf(name), known));
    return look(known, () -> copy.parts.stream().map(part -> find(part, names)).toList());
  }

  private Map<String, String> find(Part part, Set<String> names) {
    Map<String, String> found = new HashMap<>(part.marks);
    found.keySet().retainAll(names);
    found.forEach((name, mark) -> hindered |= !written.getOrDefault(name, mark).equals(mark));
    return found;
  }

  private <T> Mono<T> look(int known, Supplier<T> effect) {
    return call(effect)
        .doOnNext(
            answer -> {
              // Several lanes' looks can end in one millisecond, and the oldest of them counts.
              boolean together = lookEnded == world.clock.now();
              lossesBeforeLook = together ? Math.min(known, lossesBeforeLook) : known;
              lookEnded = world.clock.now();
            });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    Map<String, Integer> known = new TreeMap<>();
    for (String name : marks.keySet()) {
      known.put(idOf(name), lookedAt.getOrDefault(idOf(name), copy.losses.count()));
      lookedAt.remove(idOf(name));
    }
    world.checkers.forEach(checker -> checker.marking(instance));
    written.putAll(marks);
    return call(
        () -> {
          copy.storedMarks.write(marks, known);
          world.simulation.note(() -> instance + " marks " + new TreeMap<>(marks));
          return null;
        });
  }

  private static String idOf(String name) {
    return name.substring(0, name.lastIndexOf('/'));
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    throw new UnsupportedOperationException("Checkpoints outlive every run");
  }

  @Override
  public RowProbe probe() {
    return world.settings.probe() ? new CopyProbe(world, this) : null;
  }

  @Override
  public Mono<Void> prepareRefill(Map<String, String> lostTargets, String note) {
    return call(
        () -> {
          copy.prepareRefill(lostTargets.keySet());
          return null;
        });
  }

  <T> Mono<T> call(Supplier<T> effect) {
    return Mono.defer(
        () -> {
          long sent = world.clock.now();
          return copy.server
              .call(instance, effect)
              .doOnError(error -> hindered = true)
              .doFinally(signal -> hindered |= world.clock.now() - sent > SLOW);
        });
  }
}
