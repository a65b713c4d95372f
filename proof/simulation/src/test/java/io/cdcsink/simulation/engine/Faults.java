package io.cdcsink.simulation.engine;

import io.cdcsink.checkpoint.Checkpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Strikes between steps, so a fault can fall anywhere and falls most where most is going on. */
final class Faults {
  private final World world;
  private final List<Fault> kinds = new ArrayList<>();
  private final int meanSteps;
  private int stepsToNext;
  private boolean ended;
  private boolean pipelineChanged;

  private record Fault(String name, Consumer<Instance> strike) {}

  Faults(World world) {
    this.world = world;
    meanSteps = world.chance.oneOf(30, 100, 300);
    stepsToNext = world.chance.between(1, meanSteps);
    Stream.of(
            new Fault("crash", Instance::crash),
            new Fault("stop", Instance::stop),
            new Fault("changed pipeline", this::changePipeline),
            new Fault("rebalance", instance -> world.group.rebalance()),
            new Fault("expulsion", this::expel),
            new Fault("freeze", this::freeze),
            new Fault("pause", this::pause),
            new Fault("outage", instance -> world.chance.oneOf(world.servers()).goDown(duration())))
        .forEach(this::addInSomeSeeds);
    Settings settings = world.settings;
    // Without checkpoints, a cut log cannot be read, and nothing names the marks and their
    // witnesses.
    if (!settings.retention() && !settings.probe()) {
      addInSomeSeeds(new Fault("lost checkpoints", instance -> loseCheckpoints()));
    }
    if (settings.marks()) {
      addInSomeSeeds(new Fault("lost last writes", instance -> world.copy.losses.loseLastWrites()));
      addInSomeSeeds(new Fault("restored backup", instance -> world.copy.losses.restoreBackup()));
      addInSomeSeeds(new Fault("flush", instance -> world.copy.losses.flush()));
    }
    if (settings.probe()) {
      kinds.add(new Fault("emptying", instance -> emptyTable()));
      addInSomeSeeds(new Fault("vacuum", instance -> world.copy.losses.rewriteTables()));
    }
    if (settings.retention()) {
      kinds.add(new Fault("cut log", instance -> cutLog()));
    }
  }

  private void addInSomeSeeds(Fault fault) {
    if (world.chance.percent(50)) {
      kinds.add(fault);
    }
  }

  boolean isMishap() {
    return !ended && world.chance.percent(world.settings.mishaps());
  }

  boolean haveEnded() {
    return ended;
  }

  void end() {
    world.simulation.note(() -> "faults end");
    ended = true;
    // The operator's way out of a stop, which lets the copy be compared in the end.
    IntStream.range(0, world.settings.partitions())
        .forEach(partition -> world.log.cut(partition, 0));
  }

  void afterStep() {
    if (--stepsToNext <= 0 && !kinds.isEmpty() && !world.instances.isEmpty()) {
      stepsToNext = world.chance.between(1, 2 * meanSteps);
      Fault fault = world.chance.oneOf(kinds);
      Instance instance = world.chance.oneOf(world.instances);
      world.simulation.count(fault.name);
      world.simulation.note(() -> "fault: " + fault.name + " " + instance);
      fault.strike.accept(instance);
    }
  }

  private long duration() {
    return world.chance.between(100, world.chance.percent(10) ? 40_000 : 6_000);
  }

  private void expel(Instance instance) {
    if (instance.member != null) {
      world.group.expel(instance.member);
    }
  }

  /** It wakes as a former owner, with its batches still to send. */
  private void freeze(Instance instance) {
    long duration = duration();
    instance.host.freeze(duration);
    world.checkers.forEach(checker -> checker.frozen(instance, duration));
    expel(instance);
  }

  private void pause(Instance instance) {
    instance.run.setPaused(true);
    instance.host.after(duration(), () -> instance.run.setPaused(false));
  }

  private void changePipeline(Instance instance) {
    pipelineChanged = true;
    instance.stop();
  }

  /**
   * Whether the instance that starts now has a changed pipeline. Those after it have the old one.
   */
  boolean takeChangedPipeline() {
    // In a partition with no rows behind its checkpoint, a changed pipeline may rightly go on.
    boolean taken =
        pipelineChanged
            && IntStream.range(0, world.settings.partitions()).allMatch(this::hasPassedARow);
    pipelineChanged &= !taken;
    return taken;
  }

  private boolean hasPassedARow(int partition) {
    Checkpoint checkpoint = world.checkpoints.get(partition);
    return checkpoint != null
        && world.log.published(partition).stream()
            .filter(entry -> entry.record().offset() < checkpoint.position().offset())
            .flatMap(entry -> entry.events().stream())
            .anyMatch(event -> !event.isTruncate() && event.inCopy() != Event.Trouble.UNMAPPABLE);
  }

  private void emptyTable() {
    String table = world.chance.oneOf(List.of("a", "b"));
    if (world.copy.storedMarks.haveWitnessesIn(table)) {
      world.copy.losses.empty(table);
    }
  }

  private void cutLog() {
    int partition = world.chance.between(0, world.settings.partitions() - 1);
    Checkpoint checkpoint = world.checkpoints.get(partition);
    if (checkpoint != null) {
      world.log.cut(partition, world.chance.between(0, (int) checkpoint.position().offset()));
    }
  }

  private void loseCheckpoints() {
    List.copyOf(world.instances).forEach(Instance::crash);
    world.checkpoints.lose();
  }
}
