package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.RetryLaterException;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.plan.Step;
import io.cdcsink.internal.revision.Rule;
import io.cdcsink.simulation.engine.Event.Trouble;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.sink.Marks;
import io.cdcsink.sink.Outcome;
import io.cdcsink.sink.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * What the model destinations share: their settings, their troubles, and the sink that leads to
 * them.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // a stack trace for each would slow every seed
abstract class Destination {
  static final BadChangeException BAD = new BadChangeException("poison");
  static final RetryLaterException LATER = new RetryLaterException("not yet");

  final World world;
  final Server server;
  final Delivery delivery;
  private final String filteredTable;
  private final Map<Integer, Integer> refusals = new HashMap<>();

  Destination(World world, String name, Delivery delivery) {
    this.world = world;
    this.server = new Server(world, name);
    this.delivery = delivery;
    filteredTable = world.settings.filters() ? world.chance.oneOf(List.of("a", "b", "")) : "";
  }

  abstract boolean wantsEveryChange();

  abstract Trouble troubleOf(Event event);

  abstract List<Outcome> apply(Batch batch);

  abstract void truncate(Event truncate);

  /** What happens on the server when a batch that is sent now lands. */
  Supplier<List<Outcome>> request(Instance instance, Batch batch) {
    return () -> apply(batch);
  }

  /** Null if it keeps none. */
  Marks marks(Instance instance) {
    return null;
  }

  /**
   * Whether the event needs no more work here: it is applied, or has a dead letter, or a newer one
   * stands for it.
   */
  abstract boolean isFinished(Event event);

  /** Whether it has been finished at some time, though the destination may have lost it since. */
  boolean wasFinished(Event event) {
    return isFinished(event);
  }

  String name() {
    return server.name;
  }

  boolean wants(Event event) {
    return !event.table().equals(filteredTable);
  }

  /** Why the destination does not take the event this time, or null if it does. */
  CdcException refusal(Event event) {
    CdcException refusal =
        switch (troubleOf(event)) {
          case POISON -> BAD;
          case STUBBORN -> LATER;
          case FLAKY -> refusals.merge(event.version(), 1, Integer::sum) <= 2 ? LATER : null;
          default ->
              world.faults.isMishap() && world.chance.percent(30) ? Server.UNAVAILABLE : null;
        };
    if (refusal != null) {
      world.simulation.count("change refused");
      world.simulation.note(() -> name() + " refuses " + event + ": " + refusal.getMessage());
    }
    return refusal;
  }

  Plan.Route route(Instance instance) {
    Step filter = Step.filter(change -> wants(world.log.eventOf(change)));
    Step mapping =
        change -> {
          if (troubleOf(world.log.eventOf(change)) == Trouble.UNMAPPABLE) {
            throw BAD;
          }
          return change;
        };
    return new Plan.Route(
        new Client(instance),
        List.of(filter, mapping),
        world.settings.dedupe(),
        delivery,
        table -> List.of(new Rule("revision", instance.changed ? "2" : "1")));
  }

  private final class Client implements Sink {
    private final Instance instance;
    private final List<Batch> inFlight = new ArrayList<>();

    Client(Instance instance) {
      this.instance = instance;
    }

    @Override
    public String name() {
      return server.name;
    }

    @Override
    public boolean wantsEveryChange() {
      return Destination.this.wantsEveryChange();
    }

    @Override
    public Marks marks() {
      return Destination.this.marks(instance);
    }

    @Override
    public Mono<Void> open() {
      return world.chance.percent(20) ? server.run(instance, () -> {}) : Mono.empty();
    }

    @Override
    public Mono<List<Outcome>> write(Batch batch) {
      world.simulation.note(
          () ->
              instance
                  + " sends "
                  + name()
                  + " "
                  + batch.changes().stream().map(world.log::eventOf).toList());
      inFlight.add(batch);
      world.checkers.forEach(checker -> checker.sent(Destination.this, inFlight));
      return server
          .call(instance, request(instance, batch))
          .doOnNext(
              outcomes ->
                  world.checkers.forEach(
                      checker -> checker.answered(instance, Destination.this, outcomes)))
          .doFinally(signal -> inFlight.remove(batch));
    }

    @Override
    public Mono<Void> truncate(Change change) {
      Event truncate = world.log.eventOf(change);
      world.simulation.note(() -> instance + " sends " + name() + " " + truncate);
      return server
          .run(instance, () -> Destination.this.truncate(truncate))
          .doOnSuccess(
              done ->
                  world.checkers.forEach(
                      checker ->
                          checker.answered(
                              instance, Destination.this, List.of(Outcome.applied()))));
    }

    @Override
    public Mono<Void> close() {
      instance.closing = true;
      return world.faults.isMishap() ? Mono.never() : Mono.empty();
    }
  }
}
