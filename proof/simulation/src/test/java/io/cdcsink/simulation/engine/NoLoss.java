package io.cdcsink.simulation.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.source.Partition;
import java.util.List;
import java.util.Objects;

/**
 * G1: no checkpoint passes an unfinished record, and reading goes on from it as if never stopped.
 */
final class NoLoss extends Checker {
  private final int[] checked;

  NoLoss(World world) {
    super(world);
    checked = new int[world.settings.partitions()];
  }

  @Override
  void committing(int partition, Checkpoint checkpoint) {
    long offset = checkpoint.position().offset();
    int passed = world.log.countBefore(partition, offset);
    for (; checked[partition] < passed; checked[partition]++) {
      Log.Entry entry = world.log.published(partition).get(checked[partition]);
      List<String> owing = world.owing(entry, Destination::wasFinished);
      check(
          owing.isEmpty(),
          () ->
              "a checkpoint at %d passes %s, which is unfinished for %s"
                  .formatted(offset, entry, owing));
    }
  }

  @Override
  void assigned(Instance instance, Partition partition, Position start) {
    check(
        !partition.isReplayable() || start.offset() >= partition.earliest(),
        () -> "%s starts at %d, where the log is cut".formatted(partition.name(), start.offset()));
  }

  @Override
  void decoded(Instance instance, Log.Entry entry, String state) {
    List<Log.Entry> entries = world.log.published(entry.partition());
    int count = world.log.countBefore(entry.partition(), entry.record().offset());
    while (count > 0 && entries.get(count - 1).garbage()) {
      count--;
    }
    String expected =
        count == 0 ? null : String.valueOf(world.log.offsetAfter(entry.partition(), count));
    check(
        Objects.equals(state, expected),
        () -> "%s is decoded with the state at %s, not at %s".formatted(entry, state, expected));
  }
}
