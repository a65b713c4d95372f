package io.cdcsink.simulation.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Row;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.Simulation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** One seed: random documents over a changing database, through faults, and then a quiet end. */
public final class Cluster {
  private static final int FAULTY_MILLIS = 5_000;
  private static final int SETTLING_MILLIS = 120_000;

  final Simulation simulation;
  final Chance chance;
  final Tables tables;
  final Disk disk = new Disk();
  final Index index;
  final boolean isShared;
  final int failureRate;
  final int readTime;
  final Pod[] owners = new Pod[Tables.PARTITIONS];
  final Map<String, Checkpoint> checkpoints = new HashMap<>();
  List<Tree> trees;
  private final List<Pod> pods = new ArrayList<>();
  private int started;
  private long lastWrong;

  private Cluster(Simulation simulation) {
    this.simulation = simulation;
    chance = simulation.chance;
    tables = new Tables(chance);
    index = new Index(simulation);
    isShared = chance.percent(50);
    failureRate = chance.oneOf(0, 2, 8);
    readTime = chance.oneOf(2, 20, 80);
    trees = randomTrees(chance.between(1, 2));
  }

  public static void run(Simulation simulation) {
    new Cluster(simulation).run();
  }

  private List<Tree> randomTrees(int count) {
    List<Tree> random =
        IntStream.range(0, count)
            .mapToObj(i -> Tree.random("d" + i, Tables.name(i), 0, chance))
            .toList();
    simulation.note(random::toString);
    return random;
  }

  boolean hasFaults() {
    return simulation.clock.now() < FAULTY_MILLIS;
  }

  private void run() {
    IntStream.range(0, chance.oneOf(0, 20)).forEach(i -> tables.change());
    atRandomTimes(chance.between(10, 60), tables::change);
    atRandomTimes(chance.between(0, 3), tables::replay);
    atRandomTimes(2, disk::backUp);
    atRandomTimes(chance.between(0, 4), this::fault);
    IntStream.range(0, isShared ? 2 : 1).forEach(i -> start());
    simulation.runUntil(FAULTY_MILLIS, () -> false);
    Map<String, Row> expected = new TreeMap<>();
    for (Tree tree : trees) {
      tables
          .rows(tree.table())
          .forEach(
              row ->
                  expected.put(tree.name() + "/" + row.get("id"), Row.of(tree.join(row, tables))));
    }
    // Long enough for every late request to land, and then the copy must stay right.
    lastWrong = FAULTY_MILLIS;
    while (simulation.clock.now() < Math.min(lastWrong + 2_000, SETTLING_MILLIS)) {
      simulation.runUntil(500, () -> false);
      lastWrong = index.documents.equals(expected) ? lastWrong : simulation.clock.now();
    }
    simulation.check(
        new EqualsTheJoin(),
        index.documents.equals(expected),
        () -> "the copy has " + show(index.documents) + " and not " + show(expected));
  }

  private static final class EqualsTheJoin {}

  private static String show(Map<String, Row> documents) {
    return documents.entrySet().stream()
        .map(e -> e.getKey() + "=" + new String(e.getValue().toJson(), UTF_8))
        .toList()
        .toString();
  }

  private void atRandomTimes(int times, Runnable action) {
    IntStream.range(0, times)
        .forEach(i -> simulation.clock.after(chance.between(0, FAULTY_MILLIS - 1), action));
  }

  private void fault() {
    if (pods.isEmpty()) {
      return;
    }
    Pod pod = chance.oneOf(pods);
    String fault =
        chance.oneOf(
            List.of(
                "crash",
                "stop",
                "freeze",
                "rebalance",
                "flush",
                "lost state",
                "restored state",
                "changed definition"));
    simulation.count(fault);
    simulation.note(() -> fault + " at " + pod);
    switch (fault) {
      case "crash" -> replace(pod);
      case "stop" -> pod.run.stop();
      case "freeze" -> {
        pod.host.freeze(chance.between(100, 2_000));
        rebalance();
      }
      case "rebalance" -> rebalance();
      case "flush" -> index.flush();
      case "lost state" -> whileAllAreDown(disk::lose);
      case "restored state" -> whileAllAreDown(disk::restore);
      default -> whileAllAreDown(() -> trees = randomTrees(trees.size()));
    }
  }

  private void whileAllAreDown(Runnable action) {
    List.copyOf(pods).forEach(this::replace);
    action.run();
  }

  void replace(Pod pod) {
    if (pods.remove(pod)) {
      pod.host.kill();
      rebalance();
      simulation.clock.after(chance.between(50, 600), this::start);
    }
  }

  private void start() {
    pods.add(new Pod(this, ++started));
    rebalance();
  }

  private void rebalance() {
    Arrays.setAll(owners, partition -> pods.isEmpty() ? null : chance.oneOf(pods));
  }
}
