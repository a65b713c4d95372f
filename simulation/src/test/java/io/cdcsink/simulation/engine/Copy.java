package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.simulation.engine.Event.Trouble;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A guarded copy. Like a set-based SQL sink, it judges a whole batch by the guards as they were,
 * and then applies its upserts and its deletes as two groups.
 */
final class Copy extends Destination {
  /** Fewer refusals than this never end in a dead letter. */
  private static final int FEWEST_ATTEMPTS = 3;

  private final Map<String, Row> rows = new HashMap<>();

  /** Each key's last change and each table's last truncate, which stand for their guards. */
  private final Map<String, Event> guards = new HashMap<>();

  private final Map<String, Integer> refusals = new HashMap<>();

  Copy(World world, Delivery delivery) {
    super(world, "copy", delivery);
    world.log.all().stream()
        .flatMap(entry -> entry.events().stream())
        .filter(event -> event.inCopy() == Trouble.UNMAPPABLE)
        .forEach(event -> refusals.put(event.key(), FEWEST_ATTEMPTS));
  }

  @Override
  boolean wantsEveryChange() {
    return false;
  }

  @Override
  Trouble troubleOf(Event event) {
    return event.inCopy();
  }

  Map<String, Object> row(String key) {
    return rows.containsKey(key) ? rows.get(key).toMap() : null;
  }

  /** Whether the engine has had cause to give up one of the key's changes. */
  boolean mayLackAChange(String key) {
    return world.settings.outageLimit() || refusals.getOrDefault(key, 0) >= FEWEST_ATTEMPTS;
  }

  @Override
  boolean isFinished(Event event) {
    Event guard = guardOf(event);
    return (guard != null && guard.version() >= event.version())
        || world.letters.highestVersion(this, event.key()) >= event.version();
  }

  private Event guardOf(Event event) {
    Event own = guards.get(event.key());
    Event floor = guards.get(event.table());
    return own == null || (floor != null && floor.version() > own.version()) ? floor : own;
  }

  @Override
  List<Outcome> apply(Batch batch) {
    List<Outcome> outcomes = new ArrayList<>();
    List<Change> accepted = new ArrayList<>();
    for (Change change : batch.changes()) {
      Outcome outcome = judge(change);
      if (outcome instanceof Outcome.Failed failed && world.settings.wholeBatches()) {
        throw failed.cause();
      } else if (outcome instanceof Outcome.Applied) {
        accepted.add(change);
      }
      outcomes.add(outcome);
    }
    var groups = new Batch(accepted);
    world
        .chance
        .shuffled(List.of(groups.upserts(), groups.deletes()))
        .forEach(group -> group.forEach(this::store));
    return outcomes;
  }

  private Outcome judge(Change change) {
    Event event = world.log.eventOf(change);
    Event guard = guardOf(event);
    if (guard != null && Guard.of(guard.change()).refuses(change)) {
      world.simulation.count("change stale at the guard");
      return Outcome.stale(Guard.of(guard.change()));
    }
    CdcException refusal = refusal(event);
    if (change.isPartial() && !rows.containsKey(event.key())) {
      world.checkers.forEach(checker -> checker.foundNoRow(event));
      refusal = BAD;
    }
    if (refusal != null && !(refusal instanceof UnavailableException)) {
      refusals.merge(
          event.key(), refusal instanceof BadChangeException ? FEWEST_ATTEMPTS : 1, Integer::sum);
    }
    return refusal == null ? Outcome.applied() : Outcome.failed(refusal);
  }

  private void store(Change change) {
    Event event = world.log.eventOf(change);
    rows.compute(
        event.key(),
        (key, row) ->
            change.isPartial() && row != null ? change.row().mergedOver(row) : change.after());
    guards.put(event.key(), event);
    world.simulation.note(() -> "copy has " + event + " " + row(event.key()));
    world.checkers.forEach(checker -> checker.stored(event));
  }

  @Override
  void truncate(Event truncate) {
    world.simulation.count("truncate");
    guards.merge(
        truncate.key(), truncate, (old, next) -> old.version() > next.version() ? old : next);
    rows.keySet()
        .removeIf(
            key ->
                key.startsWith(truncate.table())
                    && guards.get(key).version() <= truncate.version());
    world.simulation.note(() -> "copy has " + truncate);
    world.checkers.forEach(checker -> checker.stored(truncate));
  }
}
