package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** G4: each change has its effect once, unaltered, and after those before it in its partition. */
final class OnceOnly extends Checker {
  private final Set<Integer> effects = new HashSet<>();

  /** In the order of their first deliveries. */
  private final List<Event> owed;

  OnceOnly(World world) {
    super(world);
    var seen = new HashSet<Integer>();
    owed =
        world.log.all().stream()
            .flatMap(entry -> entry.events().stream())
            .filter(event -> world.journal.wants(event) && !event.inJournal().isForGood())
            .filter(event -> seen.add(event.version()))
            .collect(Collectors.toCollection(ArrayList::new));
  }

  @Override
  void journaled(Event event, Change change) {
    check(effects.add(event.version()), () -> event + " has its effect twice");
    check(change.row().toMap().equals(event.change().row().toMap()), () -> event + " was altered");
    for (Iterator<Event> events = owed.iterator(); events.hasNext(); ) {
      Event earlier = events.next();
      if (earlier.version() == event.version()) {
        events.remove();
        return;
      }
      check(!mustPrecede(earlier, event), () -> event + " overtook " + earlier);
    }
  }

  private static boolean mustPrecede(Event earlier, Event later) {
    return earlier.partition() == later.partition()
        && ((earlier.isTruncate() || later.isTruncate())
            ? earlier.table().equals(later.table())
            : earlier.key().equals(later.key()));
  }

  @Override
  void finished() {
    check(
        owed.isEmpty() || !world.destinations.contains(world.journal),
        () -> owed + " had no effect");
  }
}
