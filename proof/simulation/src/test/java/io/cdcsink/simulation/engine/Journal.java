package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.failure.CdcException;
import io.cdcsink.simulation.engine.Event.Trouble;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A sink that wants every change, and like the PostgreSQL handler skips the ids that it has seen.
 */
final class Journal extends Destination {
  private final Set<String> ids = new HashSet<>();
  private final BitSet versions = new BitSet();

  Journal(World world, Delivery delivery) {
    super(world, "journal", delivery);
  }

  @Override
  boolean wantsEveryChange() {
    return true;
  }

  @Override
  Trouble troubleOf(Event event) {
    return event.inJournal();
  }

  @Override
  boolean isFinished(Event event) {
    return versions.get(event.version()) || world.letters.holds(this, event);
  }

  @Override
  List<Outcome> apply(Batch batch) {
    if (world.settings.wholeBatches()) {
      for (Change change : batch.changes()) {
        CdcException refusal = refusal(world.log.eventOf(change));
        if (refusal != null) {
          throw refusal;
        }
      }
      return batch.changes().stream().map(this::record).toList();
    }
    Map<String, CdcException> failedKeys = new HashMap<>();
    List<Outcome> outcomes = new ArrayList<>();
    for (Change change : batch.changes()) {
      Event event = world.log.eventOf(change);
      CdcException earlier = failedKeys.get(event.key());
      // A sink must fail a key's later changes too, and may choose how.
      CdcException refusal =
          earlier == null ? refusal(event) : world.chance.percent(50) ? earlier : LATER;
      failedKeys.put(event.key(), refusal);
      outcomes.add(refusal == null ? record(change) : Outcome.failed(refusal));
    }
    return outcomes;
  }

  @Override
  void truncate(Event truncate) {
    record(truncate.change());
  }

  private Outcome record(Change change) {
    if (!ids.add(change.id())) {
      return Outcome.replayed();
    }
    Event event = world.log.eventOf(change);
    versions.set(event.version());
    world.simulation.note(() -> "journal has " + event);
    world.checkers.forEach(checker -> checker.journaled(event, change));
    return Outcome.applied();
  }
}
