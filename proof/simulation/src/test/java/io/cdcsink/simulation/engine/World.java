package io.cdcsink.simulation.engine;

import io.cdcsink.simulation.Chance;
import io.cdcsink.simulation.Clock;
import io.cdcsink.simulation.Simulation;
import io.cdcsink.sink.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** All that one seed holds, and its story: faults while the log grows, then calm, then a stop. */
public final class World {
  private static final int STORM = 15_000;

  final Simulation simulation;
  final Clock clock;
  final Chance chance;
  final Settings settings;
  final Log log;
  final Faults faults;
  final Group group;
  final Checkpoints checkpoints;
  final Letters letters;
  final Copy copy;
  final Journal journal;
  final Server broker = new Server(this, "broker");
  final Server registry = new Server(this, "registry");
  final List<Destination> destinations;
  final List<Instance> instances = new ArrayList<>();
  final List<Checker> checkers;
  private final Liveness liveness;
  private int started;
  private boolean shuttingDown;

  private World(Simulation simulation) {
    this.simulation = simulation;
    clock = simulation.clock;
    chance = simulation.chance;
    settings = Settings.choose(chance);
    log = new Log(chance, settings);
    faults = new Faults(this);
    group = new Group(this);
    checkpoints = settings.store() ? new Checkpoints(this, "store") : group.offsets;
    letters = new Letters(this);
    Delivery delivery = Settings.chooseDelivery(chance);
    copy =
        new Copy(
            this,
            settings.outageLimit() ? delivery.withOutageLimit(Duration.ofSeconds(1)) : delivery);
    journal = new Journal(this, Settings.chooseDelivery(chance));
    destinations =
        chance.oneOf(
            List.of(
                List.of(copy),
                List.of(settings.marks() ? copy : journal),
                List.of(copy, journal),
                List.<Destination>of(journal, copy)));
    liveness = new Liveness(this);
    checkers =
        List.of(
            new NoLoss(this),
            new NoRollback(this),
            new Convergence(this),
            new OnceOnly(this),
            new NothingSilent(this),
            new BoundedMemory(this),
            liveness);
  }

  public static void run(Simulation simulation) {
    new World(simulation).run();
  }

  private void run() {
    simulation.note(settings::toString);
    log.all().forEach(entry -> simulation.note(entry::toString));
    IntStream.range(0, settings.instances()).forEach(i -> start());
    publish();
    simulation.runUntil(
        STORM,
        () -> {
          faults.afterStep();
          return false;
        });
    faults.end();
    liveness.awaitRecovery();
    shuttingDown = true;
    List.copyOf(instances).forEach(Instance::stop);
    // Long enough for the last stray request to land.
    simulation.runUntil(120_000, () -> false);
    checkers.forEach(Checker::finished);
  }

  private void publish() {
    log.publish(chance.between(1, settings.changes() / 3));
    group.wakeAll();
    if (!log.isComplete()) {
      clock.after(chance.between(0, STORM / 4), this::publish);
    }
  }

  private void start() {
    if (!shuttingDown) {
      instances.add(new Instance(this, ++started));
    }
  }

  /** As a supervisor would, whatever the reason for its end. */
  void replace(Instance instance) {
    instances.remove(instance);
    clock.after(chance.between(100, 3_000), this::start);
  }

  List<Server> servers() {
    return List.of(
        copy.server, journal.server, letters.server, checkpoints.server, broker, registry);
  }

  /** Whether the record has its effect in every destination now. */
  boolean isFinished(Log.Entry entry) {
    return owing(entry, Destination::isFinished).isEmpty();
  }

  /** The destinations that still owe a record something. If none does, a checkpoint may pass it. */
  List<String> owing(Log.Entry entry, BiPredicate<Destination, Event> isFinished) {
    List<String> owing = new ArrayList<>();
    for (Destination destination : destinations) {
      boolean finished = !entry.garbage() || letters.holds(entry.record());
      for (Event event : entry.events()) {
        finished &= !destination.wants(event) || isFinished.test(destination, event);
      }
      if (!finished) {
        owing.add(destination.name());
      }
    }
    return owing;
  }
}
