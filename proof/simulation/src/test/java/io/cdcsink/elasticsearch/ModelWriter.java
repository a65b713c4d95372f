package io.cdcsink.elasticsearch;

import io.cdcsink.change.Change;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.search.internal.guard.ChangeWrite;
import io.cdcsink.search.internal.guard.GuardedWrite;
import io.cdcsink.simulation.Host;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/**
 * Stands for the engine around a real {@link GuardedWrite}: it reads the history in order from some
 * point, sends the newest change of each key, and retries what fails.
 */
final class ModelWriter {
  private final GuardWorld world;
  private final Simulation simulation;
  private final Host host;
  private final GuardedWrite guardedWrite;
  private int position;

  ModelWriter(GuardWorld world, int position) {
    this.world = world;
    this.simulation = world.simulation;
    this.position = position;
    host = new Host(simulation.clock);
    guardedWrite = new GuardedWrite(new ModelDocuments(world, host), 16);
    host.after(simulation.chance.between(0, 2_000), this::sendNext);
  }

  void crash() {
    host.kill();
  }

  boolean isDone() {
    return position == world.history.size();
  }

  private void sendNext() {
    if (isDone()) {
      return;
    }
    Map<String, Change> batch = new LinkedHashMap<>();
    int end = position;
    for (int left = simulation.chance.between(1, 3);
        left > 0 && end < world.history.size();
        left--) {
      Change change = world.history.get(end);
      if (world.publishedAt(end) > simulation.clock.now()
          || (change.isPartial() && batch.containsKey(change.key().id()))) {
        break;
      }
      batch.put(change.key().id(), change);
      end++;
    }
    if (batch.isEmpty()) {
      host.after(
          world.publishedAt(end) - simulation.clock.now() + simulation.chance.between(0, 50),
          this::sendNext);
    } else {
      send(List.copyOf(batch.values()), end);
    }
  }

  private void send(List<Change> batch, int end) {
    guardedWrite
        .apply(
            batch.stream()
                .map(
                    change ->
                        new ChangeWrite(
                            change, GuardWorld.addressOf(change), List.of(change.table()), null))
                .toList())
        .onErrorResume(
            UnavailableException.class,
            e -> Mono.just(Collections.nCopies(batch.size(), Outcome.failed(e))))
        .subscribe(
            outcomes -> answered(batch, outcomes, end),
            error -> simulation.check(this, false, error::toString));
  }

  private void answered(List<Change> batch, List<Outcome> outcomes, int end) {
    List<Change> again = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      world.acknowledge(batch.get(i), outcomes.get(i));
      if (outcomes.get(i) instanceof Outcome.Failed) {
        again.add(batch.get(i));
      }
    }
    if (again.isEmpty()) {
      position = end;
      world.checkpoint = Math.max(world.checkpoint, end);
      host.after(0, this::sendNext);
    } else {
      host.after(simulation.chance.between(50, 1_000), () -> send(again, end));
    }
  }
}
