package io.cdcsink.simulation.engine;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** G3: whenever the checkpoints have caught up with the log, the copy equals the source. */
final class Convergence extends Checker {
  Convergence(World world) {
    super(world);
  }

  @Override
  void committed() {
    // A checkpoint does not wait for a refill. Liveness does.
    if (IntStream.range(0, world.settings.partitions()).allMatch(world.checkpoints::isAtEnd)
        && (world.copy.losses.count() == 0
            || world.log.published().stream().allMatch(world::isFinished))) {
      compare();
    }
  }

  @Override
  void finished() {
    compare();
  }

  @Override
  void foundNoRow(Event partial) {
    check(
        world.copy.mayLackAChange(partial.key()),
        () -> partial + " overtook the row that it changes");
  }

  private void compare() {
    if (!world.destinations.contains(world.copy)) {
      return;
    }
    world.simulation.count("comparison of the copy");
    Map<String, Event> newest = new TreeMap<>();
    for (Log.Entry entry : world.log.published()) {
      entry
          .events()
          .forEach(
              event ->
                  newest.merge(event.key(), event, (a, b) -> a.version() > b.version() ? a : b));
    }
    for (Event event : newest.values()) {
      Event truncate = newest.get(event.table());
      boolean gone =
          !world.copy.wants(event) || (truncate != null && truncate.version() > event.version());
      Map<String, Object> expected = gone ? null : event.row();
      Map<String, Object> row = world.copy.row(event.key());
      check(
          Objects.equals(row, expected)
              || world.letters.highestVersion(world.copy, event.key()) >= 0,
          () -> "%s is %s in the copy and %s in the source".formatted(event.key(), row, expected));
    }
  }
}
