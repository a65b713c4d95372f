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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A guarded copy. Like a set-based SQL sink, it judges a whole batch by the guards as they were,
 * and then applies its upserts and its deletes as two groups.
 */
final class Copy extends Destination {
  /** Fewer refusals than this never end in a dead letter. */
  private static final int FEWEST_ATTEMPTS = 3;

  final List<Part> parts = new ArrayList<>();
  final Losses losses;
  final StoredMarks storedMarks;

  /** The highest version that each key and each table's truncate has ever had. */
  private final Map<String, Integer> reached = new HashMap<>();

  private final IdentityHashMap<Change, String> emptyingBefore = new IdentityHashMap<>();
  private final Map<Instance, CopyMarks> clients = new HashMap<>();

  private final Map<String, Integer> refusals = new HashMap<>();

  Copy(World world, Delivery delivery) {
    super(world, "copy", delivery);
    IntStream.range(0, world.settings.parts()).forEach(i -> parts.add(new Part()));
    losses = new Losses(world, parts);
    storedMarks = new StoredMarks(world, parts, losses);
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

  @Override
  CopyMarks marks(Instance instance) {
    return world.settings.marks()
        ? clients.computeIfAbsent(instance, same -> new CopyMarks(world, instance))
        : null;
  }

  Part partOf(String key) {
    return parts.get(Math.floorMod(key.hashCode(), parts.size()));
  }

  Map<String, Object> row(String key) {
    Row row = partOf(key).rows.get(key);
    return row == null ? null : row.toMap();
  }

  /** Whether the engine has had cause to give up one of the key's changes. */
  boolean mayLackAChange(String key) {
    return world.settings.outageLimit() || refusals.getOrDefault(key, 0) >= FEWEST_ATTEMPTS;
  }

  @Override
  boolean isFinished(Event event) {
    return (event.isTruncate()
            ? parts.stream().allMatch(part -> part.holds(event))
            : partOf(event.key()).holds(event))
        || hasLetterFor(event);
  }

  @Override
  boolean wasFinished(Event event) {
    return reached.getOrDefault(event.key(), 0) >= event.version()
        || reached.getOrDefault(event.table(), 0) >= event.version()
        || hasLetterFor(event);
  }

  private boolean hasLetterFor(Event event) {
    return world.letters.highestVersion(this, event.key()) >= event.version();
  }

  /** Not modelled: a merge that lands after a loss which its check came too early to see. */
  @Override
  Supplier<List<Outcome>> request(Instance instance, Batch batch) {
    int known = world.settings.marks() ? marks(instance).lossesKnown() : 0;
    return () -> {
      if (known < losses.count() && batch.changes().stream().anyMatch(this::wouldMerge)) {
        throw Server.UNAVAILABLE;
      }
      return apply(batch);
    };
  }

  private boolean wouldMerge(Change change) {
    return change.isPartial() && row(world.log.eventOf(change).key()) != null;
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
    losses.beforeWrite();
    var groups = new Batch(accepted);
    world
        .chance
        .shuffled(List.of(groups.upserts(), groups.deletes()))
        .forEach(group -> group.forEach(this::store));
    return outcomes;
  }

  private Outcome judge(Change change) {
    Event event = world.log.eventOf(change);
    Event guard = partOf(event.key()).guardOf(event);
    if (guard != null && Guard.of(guard.change()).refuses(change)) {
      world.simulation.count("change stale at the guard");
      return Outcome.stale(Guard.of(guard.change()));
    }
    CdcException refusal = refusal(event);
    if (change.isPartial() && row(event.key()) == null) {
      if (losses.count() > 0) {
        // Not counted as a refusal, so a dead letter for it has no cause.
        return Outcome.failed(BAD);
      }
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
    Part part = partOf(event.key());
    part.rows.compute(
        event.key(),
        (key, row) ->
            change.isPartial() && row != null ? change.row().mergedOver(row) : change.after());
    part.guards.put(event.key(), event);
    reached.merge(event.key(), event.version(), Math::max);
    if (world.settings.probe()) {
      emptyingBefore.put(change, losses.lastEmptying(event.table()));
    }
    world.simulation.note(() -> "copy has " + event + " " + row(event.key()));
    world.checkers.forEach(checker -> checker.stored(event));
  }

  @Override
  void truncate(Event truncate) {
    world.simulation.count("truncate");
    losses.beforeWrite();
    reached.merge(truncate.key(), truncate.version(), Math::max);
    for (Part part : parts) {
      part.guards.merge(
          truncate.key(), truncate, (old, next) -> old.version() > next.version() ? old : next);
      part.rows
          .keySet()
          .removeIf(
              key ->
                  key.startsWith(truncate.table())
                      && part.guards.get(key).version() <= truncate.version());
    }
    world.simulation.note(() -> "copy has " + truncate);
    world.checkers.forEach(checker -> checker.stored(truncate));
  }

  String emptyingBefore(Change applied) {
    return emptyingBefore.get(applied);
  }

  void prepareRefill(Set<String> lostTables) {
    world.simulation.count("refill");
    world.simulation.note(() -> "copy prepares a refill " + new TreeSet<>(lostTables));
    losses.beforeWrite();
    for (Part part : parts) {
      List.copyOf(part.guards.values()).stream()
          .filter(guard -> lostTables.contains(guard.table()) && part.lacksRowOf(guard))
          .forEach(guard -> part.guards.remove(guard.key()));
    }
    if (!lostTables.isEmpty()) {
      world.checkers.forEach(Checker::wentBack);
    }
  }
}
