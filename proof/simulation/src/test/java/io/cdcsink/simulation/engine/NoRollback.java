package io.cdcsink.simulation.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** G2: no key goes back, and no column does: a stored row is the source's row at its version. */
final class NoRollback extends Checker {
  private final Map<String, Integer> highest = new HashMap<>();

  NoRollback(World world) {
    super(world);
  }

  /** Only what the copy has lost is forgotten. */
  @Override
  void wentBack() {
    highest.clear();
    for (Part part : world.copy.parts) {
      part.guards.forEach((key, guard) -> highest.merge(key, guard.version(), Math::min));
    }
    world.copy.parts.forEach(
        part ->
            highest.keySet().removeIf(key -> !key.contains("/") && !part.guards.containsKey(key)));
  }

  @Override
  void stored(Event event) {
    int reached =
        Math.max(highest.getOrDefault(event.key(), 0), highest.getOrDefault(event.table(), 0));
    highest.merge(event.key(), event.version(), Math::max);
    if (event.isTruncate()) {
      return;
    }
    check(event.version() >= reached, () -> event + " is stored over version " + reached);
    Map<String, Object> row = world.copy.row(event.key());
    check(
        Objects.equals(row, event.row())
            || (world.settings.partials() && world.copy.mayLackAChange(event.key())),
        () -> "%s is stored as %s, but was %s".formatted(event, row, event.row()));
  }
}
