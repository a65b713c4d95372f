package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.source.Partition;
import io.cdcsink.status.Health;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** G7: work resumes once faults end, health says so, and a stop commits and ends in its time. */
final class Liveness extends Checker {
  /** Far less than the longest checkpoint interval, whose timer would hide a stall. */
  private static final long RECOVERY = 900_000;

  private static final long COMMITTING_AND_CLOSING = 11_000;

  private final Map<Instance, Long> thaws = new HashMap<>();
  private final Map<List<Object>, Long> lastDispatched = new HashMap<>();
  private int finished;

  Liveness(World world) {
    super(world);
  }

  void awaitRecovery() {
    check(
        world.simulation.runUntil(RECOVERY, this::isAllFinished),
        () -> "long after the faults, " + world.log.all().get(finished) + " is unfinished");
    // With an outage limit, a sink counts as down until a later write shows otherwise.
    check(
        world.settings.outageLimit()
            || world.simulation.runUntil(
                RECOVERY, () -> world.instances.stream().noneMatch(Liveness::isDown)),
        () ->
            "long after the faults, health is "
                + world.instances.stream().map(instance -> instance.run.health()).toList());
  }

  private boolean isAllFinished() {
    List<Log.Entry> entries = world.log.all();
    while (finished < entries.size() && world.isFinished(entries.get(finished))) {
      finished++;
    }
    return finished == entries.size() && world.log.isComplete();
  }

  private static boolean isDown(Instance instance) {
    return instance.run.health().state() == Health.State.DOWN;
  }

  @Override
  void frozen(Instance instance, long duration) {
    thaws.merge(instance, world.clock.now() + duration, Math::max);
  }

  @Override
  void stopping(Instance instance) {
    long asked = world.clock.now();
    long limit = world.settings.shutdownTimeout() + COMMITTING_AND_CLOSING;
    world.clock.after(
        limit + 1,
        () ->
            check(
                !instance.host.isAlive() || thaws.getOrDefault(instance, -1L) >= asked,
                () -> instance + " has not stopped in " + limit + " ms"));
  }

  @Override
  void called(Instance instance, Server server) {
    check(
        !instance.closing,
        () -> "%s calls the %s after closing it".formatted(instance, server.name));
  }

  @Override
  void ended(Instance instance, Throwable failure) {
    boolean allDone =
        instance.run.summary().sinks().values().stream().allMatch(sink -> sink.unfinished() == 0);
    // A stop does not wait long for the marks, and no checkpoint passes them.
    boolean couldMark = !world.settings.marks() || !world.copy.marks(instance).wasHindered();
    if (failure == null && allDone && couldMark && instance.member != null) {
      for (String name : instance.member.owned()) {
        Checkpoint kept = world.checkpoints.get(Log.partition(name));
        long read = lastDispatched.getOrDefault(List.of(instance, name), -1L);
        check(
            read < (kept == null ? 0 : kept.position().offset()),
            () -> "%s ended without committing %s".formatted(instance, name));
      }
    }
  }

  @Override
  void assigned(Instance instance, Partition partition, Position start) {
    lastDispatched.remove(List.of(instance, partition.name()));
  }

  @Override
  void dispatched(Instance instance, Change change) {
    lastDispatched.put(List.of(instance, change.partition()), change.offset());
  }
}
