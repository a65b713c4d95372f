package io.cdcsink.elasticsearch;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.elasticsearch.Documents.Found;
import io.cdcsink.elasticsearch.Documents.Lookup;
import io.cdcsink.elasticsearch.Documents.Place;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Outcome;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** G2 and G3 for the documents, after every write that lands and every answer. */
final class GuardChecker {
  private final Simulation simulation;
  private final ModelNode node;
  private final Map<Version, Map<String, Object>> rows;

  /** By key, the highest version that a document has had or that was acknowledged as applied. */
  private final Map<Place, Version> reached = new HashMap<>();

  private final Map<Place, Version> present = new HashMap<>();

  /** With the source's row at each version. */
  GuardChecker(Simulation simulation, ModelNode node, Map<Version, Map<String, Object>> rows) {
    this.simulation = simulation;
    this.node = node;
    this.rows = rows;
  }

  void landed(Place place) {
    if (node.get(new Lookup(place, true)) instanceof Found found) {
      Version version = found.guard().version();
      Version before = reached.getOrDefault(place, version);
      check(
          version.compareTo(before) >= 0,
          () -> "%s went back from %s to %s".formatted(place.id(), before, version));
      check(
          found.row().toMap().equals(rows.get(version)),
          () -> "%s at %s is %s".formatted(place.id(), version, found.row().toMap()));
      reached.put(place, version);
      present.put(place, version);
    } else if (present.containsKey(place)) {
      Version removed = present.remove(place);
      Version deleted = versionAt(StoredGuards.tombstoneOf(place));
      check(
          deleted != null && deleted.compareTo(removed) > 0,
          () -> "%s at %s was removed by a delete at %s".formatted(place.id(), removed, deleted));
    }
  }

  void acknowledged(Place place, Change change, Outcome outcome) {
    check(
        !(outcome instanceof Outcome.Failed failed && failed.cause() instanceof BadChangeException),
        () -> change + " was refused: " + outcome);
    if (outcome instanceof Outcome.Applied) {
      Version stored = versionAt(place);
      check(
          stored == null || stored.compareTo(change.version()) >= 0,
          () -> "%s is acknowledged, but the document is at %s".formatted(change, stored));
      reached.merge(place, change.version(), (a, b) -> a.compareTo(b) > 0 ? a : b);
    }
  }

  void converged(Place place, Change last) {
    Version stored = versionAt(place);
    check(
        Objects.equals(stored, last.after() == null ? null : last.version()),
        () -> "%s ends at %s after %s".formatted(place.id(), stored, last));
  }

  void check(boolean holds, Supplier<String> otherwise) {
    simulation.check(this, holds, otherwise);
  }

  private Version versionAt(Place place) {
    return node.get(new Lookup(place, false)) instanceof Found found
        ? found.guard().version()
        : null;
  }
}
