package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.Partition;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * G5: the counts add up and are true, and each dead letter and each failed run has a real cause.
 */
final class NothingSilent extends Checker {
  private static final Pattern CAUSES =
      Pattern.compile(Server.INJECTED + "|no answer|set a dead-letter queue|flood of dead letters");

  private final Map<List<Object>, Integer> changesInRecord = new HashMap<>();
  private final Map<Instance, Integer> dispatchedChanges = new HashMap<>();
  private final Map<Instance, Double> dispatchedRecords = new HashMap<>();
  private final Map<List<Object>, Long> acknowledged = new HashMap<>();

  NothingSilent(World world) {
    super(world);
  }

  static long settled(SinkSummary sink) {
    return sink.applied()
        + sink.superseded()
        + sink.replayed()
        + sink.stale()
        + sink.filtered()
        + sink.deadLettered();
  }

  @Override
  void decoded(Instance instance, Log.Entry entry, String state) {
    changesInRecord.put(
        List.of(entry.record().topic(), entry.record().offset()), entry.events().size());
  }

  @Override
  void dispatched(Instance instance, Change change) {
    dispatchedChanges.merge(instance, 1, Integer::sum);
    dispatchedRecords.merge(
        instance,
        1.0 / changesInRecord.get(List.of(change.partition(), change.offset())),
        Double::sum);
  }

  @Override
  void answered(Instance instance, Destination destination, List<Outcome> outcomes) {
    long applied = outcomes.stream().filter(Outcome.Applied.class::isInstance).count();
    acknowledged.merge(List.of(instance, destination), applied, Long::sum);
  }

  @Override
  void reading(Instance instance) {
    checkCounts(instance, false);
  }

  @Override
  void ended(Instance instance, Throwable failure) {
    check(
        failure == null
            || CAUSES.matcher(failure.getMessage()).find()
            || cannotRefill(instance, failure)
            || hasChanged(instance, failure),
        () -> instance + " failed: " + failure);
    checkCounts(instance, failure != null);
    instance
        .run
        .summary()
        .sinks()
        .forEach(
            (name, sink) ->
                check(
                    settled(sink) == sink.read(),
                    () -> "%s ended with %s for the %s".formatted(instance, sink, name)));
  }

  @Override
  void assigned(Instance instance, Partition partition, Position start) {
    check(
        !instance.changed,
        () -> instance + " has a changed pipeline, and reads " + partition.name());
  }

  @Override
  void marking(Instance instance) {
    check(!instance.changed, () -> instance + " has a changed pipeline, and writes a mark");
  }

  private boolean hasChanged(Instance instance, Throwable failure) {
    if (!failure.getMessage().contains("The pipeline has changed")) {
      return false;
    }
    world.simulation.count("stop for a changed pipeline");
    return instance.changed;
  }

  private boolean cannotRefill(Instance instance, Throwable failure) {
    if (!failure.getMessage().contains("has lost rows")) {
      return false;
    }
    world.simulation.count("stop for a cut log");
    return instance.sawCutLog
        && (world.copy.losses.count() > 0 || world.copy.storedMarks.wasLowered());
  }

  /** A record that stops the run may be dispatched and never counted. */
  private void checkCounts(Instance instance, boolean failed) {
    RunSummary summary = instance.run.summary();
    // Pages are decoded ahead, and count once dispatched. An undecodable record counts as one
    // change.
    long undecodable =
        summary.records()
            - summary.skipped()
            - Math.round(dispatchedRecords.getOrDefault(instance, 0.0));
    long changes = dispatchedChanges.getOrDefault(instance, 0) + undecodable;
    for (Destination destination : world.destinations) {
      SinkSummary sink = summary.sink(destination.name());
      long applied = acknowledged.getOrDefault(List.of(instance, destination), 0L);
      long counted = sink.read() + sink.unfinished();
      // What is read again for the copy is not counted for the journal.
      boolean maySkip = world.settings.marks() && destination.equals(world.journal);
      check(
          settled(sink) <= sink.read()
              && sink.applied() <= applied
              && (failed || counted == changes || (maySkip && counted < changes)),
          () ->
              "%s counts %s for the %s, of %d dispatched and %d applied"
                  .formatted(instance, sink, destination.name(), changes, applied));
    }
  }

  @Override
  void deadLettered(DeadLetter letter) {
    Log.Entry last = world.log.entryOf(letter.records().get(letter.records().size() - 1).record());
    if (letter.change() == null) {
      check(last.garbage(), () -> last + " is a dead letter for no reason");
      return;
    }
    Event event = world.log.eventOf(letter.change());
    boolean deserved =
        world.copy.name().equals(letter.sink())
            ? world.copy.mayLackAChange(event.key())
            : event.inJournal().isForGood();
    check(
        deserved,
        () -> "%s is a dead letter of the %s for no reason".formatted(event, letter.sink()));
    check(last.events().contains(event), () -> "the dead letter of " + event + " lacks its record");
  }
}
