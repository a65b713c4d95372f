package io.cdcsink.simulation.engine;

import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.deadletter.DeadLetterQueue;
import io.cdcsink.source.SourceRecord;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The dead-letter queue. */
final class Letters {
  final Server server;
  private final World world;
  private final Map<String, BitSet> versionsBySinkAndKey = new HashMap<>();
  private final Set<SourceRecord> undecodable = new HashSet<>();

  Letters(World world) {
    this.world = world;
    server = new Server(world, "letters");
  }

  DeadLetterQueue queue(Instance instance) {
    return letters -> server.run(instance, () -> letters.forEach(this::keep));
  }

  private void keep(DeadLetter letter) {
    world.simulation.count("dead letter");
    if (letter.change() == null) {
      undecodable.add(letter.records().get(0).record());
    } else {
      Event event = world.log.eventOf(letter.change());
      world.simulation.note(() -> "dead letter of " + letter.sink() + " for " + event);
      for (Destination destination : world.destinations) {
        if (letter.sink() == null || letter.sink().equals(destination.name())) {
          versions(destination.name(), event.key()).set(event.version());
        }
      }
    }
    world.checkers.forEach(checker -> checker.deadLettered(letter));
  }

  private BitSet versions(String sink, String key) {
    return versionsBySinkAndKey.computeIfAbsent(sink + key, name -> new BitSet());
  }

  boolean holds(SourceRecord garbage) {
    return undecodable.contains(garbage);
  }

  boolean holds(Destination destination, Event event) {
    return versions(destination.name(), event.key()).get(event.version());
  }

  /** Below 0 if the key has no dead letter. */
  int highestVersion(Destination destination, String key) {
    return versions(destination.name(), key).length() - 1;
  }
}
