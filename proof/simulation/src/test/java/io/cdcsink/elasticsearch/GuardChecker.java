package io.cdcsink.elasticsearch;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.StoredGuards;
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
  private final Map<Address, Version> reached = new HashMap<>();

  private final Map<Address, Version> present = new HashMap<>();

  /** With the source's row at each version. */
  GuardChecker(Simulation simulation, ModelNode node, Map<Version, Map<String, Object>> rows) {
    this.simulation = simulation;
    this.node = node;
    this.rows = rows;
  }

  void landed(Address address) {
    if (node.get(new Lookup(address, true)) instanceof Found found) {
      Version version = found.guard().version();
      Version before = reached.getOrDefault(address, version);
      check(
          version.compareTo(before) >= 0,
          () -> "%s went back from %s to %s".formatted(address.id(), before, version));
      check(
          found.row().toMap().equals(rows.get(version)),
          () -> "%s at %s is %s".formatted(address.id(), version, found.row().toMap()));
      reached.put(address, version);
      present.put(address, version);
    } else if (present.containsKey(address)) {
      Version removed = present.remove(address);
      Version deleted = versionAt(StoredGuards.tombstoneOf(address));
      check(
          deleted != null && deleted.compareTo(removed) > 0,
          () -> "%s at %s was removed by a delete at %s".formatted(address.id(), removed, deleted));
    }
  }

  void acknowledged(Address address, Change change, Outcome outcome) {
    check(
        !(outcome instanceof Outcome.Failed failed && failed.cause() instanceof BadChangeException),
        () -> change + " was refused: " + outcome);
    if (outcome instanceof Outcome.Applied) {
      Version stored = versionAt(address);
      check(
          stored == null || stored.compareTo(change.version()) >= 0,
          () -> "%s is acknowledged, but the document is at %s".formatted(change, stored));
      reached.merge(address, change.version(), (a, b) -> a.compareTo(b) > 0 ? a : b);
    }
  }

  void converged(Address address, Change last) {
    Version stored = versionAt(address);
    check(
        Objects.equals(stored, last.after() == null ? null : last.version()),
        () -> "%s ends at %s after %s".formatted(address.id(), stored, last));
  }

  void check(boolean holds, Supplier<String> otherwise) {
    simulation.check(this, holds, otherwise);
  }

  private Version versionAt(Address address) {
    return node.get(new Lookup(address, false)) instanceof Found found
        ? found.guard().version()
        : null;
  }
}
