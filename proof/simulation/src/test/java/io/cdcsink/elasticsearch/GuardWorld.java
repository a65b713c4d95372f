package io.cdcsink.elasticsearch;

import io.cdcsink.change.Change;
import io.cdcsink.change.Completeness;
import io.cdcsink.change.Key;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.change.Version;
import io.cdcsink.search.internal.guard.Documents.Address;
import io.cdcsink.search.internal.guard.Documents.Done;
import io.cdcsink.search.internal.guard.Documents.Found;
import io.cdcsink.search.internal.guard.Documents.Lookup;
import io.cdcsink.search.internal.guard.Documents.Result;
import io.cdcsink.search.internal.guard.Documents.Write;
import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Two or three writers apply one history of a few keys to one node, crashing and starting over. */
public final class GuardWorld {
  private static final Table TABLE = Table.named("t");

  final Simulation simulation;
  final ModelNode node;
  final List<Change> history = new ArrayList<>();
  final int slowness;
  final int mishaps;

  /** Some writer has finished all changes before this one. */
  int checkpoint;

  private final Chance chance;
  private final List<Long> times = new ArrayList<>();
  private final Map<Version, Map<String, Object>> rows = new HashMap<>();
  private final List<ModelWriter> writers = new ArrayList<>();
  private final GuardChecker checker;
  private boolean calm;

  private GuardWorld(Simulation simulation) {
    this.simulation = simulation;
    chance = simulation.chance;
    node = new ModelNode(simulation);
    checker = new GuardChecker(simulation, node, rows);
    slowness = chance.oneOf(5, 25, 60);
    mishaps = chance.oneOf(0, 3, 10);
    makeHistory(chance.oneOf(1, 2, 2, 4), chance.oneOf(0, 30));
  }

  public static void run(Simulation simulation) {
    new GuardWorld(simulation).run();
  }

  /** It comes in bursts about gc_deletes apart, so that deletes are forgotten amid the races. */
  private void makeHistory(int keys, int partials) {
    Map<String, Row> table = new HashMap<>();
    long time = 0;
    for (long number = 1; number <= 16; number++) {
      String id = "k" + chance.between(1, keys);
      Version version = Version.of("sim", number);
      Row before = table.remove(id);
      Change.Builder change = Change.builder(TABLE, Operation.DELETE, version).key(Key.ofText(id));
      boolean delete = chance.percent(before == null ? 10 : 50);
      if (!delete) {
        boolean partial = before != null && chance.percent(partials);
        Row set =
            partial
                ? Row.empty().with("x", number)
                : Row.empty().with("x", number).with("y", number);
        table.put(id, partial ? set.mergedOver(before) : set);
        rows.put(version, table.get(id).toMap());
        change
            .operation(Operation.UPDATE)
            .after(set)
            .completeness(partial ? Completeness.PARTIAL : Completeness.WHOLE);
      }
      history.add(change.build());
      times.add(time);
      if (delete && chance.percent(50)) {
        time += ModelNode.GC_DELETES + chance.between(-8_000, 12_000);
      }
    }
  }

  private void run() {
    IntStream.range(0, chance.between(2, 3)).forEach(i -> writers.add(new ModelWriter(this, 0)));
    int crashes = chance.oneOf(0, 1, 2);
    simulation.runUntil(
        times.get(times.size() - 1) + 30_000,
        () -> {
          if (chance.percent(crashes) && chance.percent(50)) {
            restart(chance.between(0, writers.size() - 1));
          }
          return false;
        });
    calm = true;
    checker.check(
        simulation.runUntil(3_600_000, () -> writers.stream().allMatch(ModelWriter::isDone)),
        () -> "the writers never finish");
    simulation.runUntil(ModelNode.GC_DELETES, () -> false);
    Map<Address, Change> last = new LinkedHashMap<>();
    history.forEach(change -> last.put(addressOf(change), change));
    last.forEach(checker::converged);
  }

  private void restart(int index) {
    simulation.count("crash");
    writers.get(index).crash();
    writers.set(index, new ModelWriter(this, Math.max(0, checkpoint - chance.between(0, 4))));
  }

  static Address addressOf(Change change) {
    return new Address(TABLE.name(), change.key().id(), null);
  }

  long publishedAt(int position) {
    return times.get(position);
  }

  boolean isCalm() {
    return calm;
  }

  Result land(Write write) {
    Result result = node.apply(write);
    Address address = write.address();
    simulation.note(
        () ->
            "%s %s if %s: %s, now %s"
                .formatted(
                    write.source() == null ? "delete" : "put",
                    address.id(),
                    write.condition(),
                    result,
                    node.get(new Lookup(address, false)) instanceof Found found
                        ? found.guard().version()
                        : "absent"));
    if (result instanceof Done && address.index().equals(TABLE.name())) {
      checker.landed(address);
    }
    return result;
  }

  void acknowledge(Change change, Outcome outcome) {
    simulation.note(() -> change + ": " + outcome.getClass().getSimpleName());
    checker.acknowledged(addressOf(change), change, outcome);
  }
}
