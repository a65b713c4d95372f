package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.internal.engine.Run;
import io.cdcsink.internal.engine.plan.Plan;
import io.cdcsink.internal.engine.runtime.Environment;
import io.cdcsink.simulation.Host;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.SourceReader;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One process with one run of the real engine in it. */
final class Instance {
  final Host host;
  final Run run;

  /** Whether its pipeline differs from the one that made the checkpoints. */
  final boolean changed;

  private final World world;
  private final int number;

  /** Null until the run has opened its source. */
  Member member;

  /** Whether the run has begun to close its connections. */
  boolean closing;

  /** Whether it has taken on a partition whose beginning was gone. */
  boolean sawCutLog;

  /** Whether it has been a former owner, whose late marks can contest its new ones. */
  boolean lostPartitions;

  Instance(World world, int number) {
    this.world = world;
    this.number = number;
    changed = world.faults.takeChangedPipeline();
    host = new Host(world.clock);
    run = Run.start(plan(), new Environment(host, host, world.chance.split()));
    run.completion().subscribe(summary -> ended(null), this::ended);
  }

  private Plan plan() {
    Settings settings = world.settings;
    // These stop a run at a bad change. In the end the operator gives in and lifts them.
    boolean noQueue = !world.faults.haveEnded() && world.chance.percent(10);
    boolean lowFlood = !world.faults.haveEnded() && world.chance.percent(10);
    return new Plan(
        "simulation",
        this::join,
        (topic, state) -> new LogDecoder(world, this, state),
        new Plan.Declared(Map.of(), Map.of(), List.of()),
        List.of(this::map),
        world.destinations.stream().map(destination -> destination.route(this)).toList(),
        noQueue ? null : world.letters.queue(this),
        new Plan.DeadLetterLimit(lowFlood ? 2 : 1_000_000, 20),
        settings.store() ? world.checkpoints.store(this) : null,
        new Plan.Timing(
            Duration.ofMillis(settings.checkpointInterval()),
            Duration.ofMillis(settings.shutdownTimeout()),
            Duration.ofMinutes(10)),
        new CompositeMeterRegistry(),
        null);
  }

  private Change map(Change change) {
    Event event = world.log.eventOf(change);
    world.checkers.forEach(checker -> checker.dispatched(this, change));
    if (event.inCopy() == Event.Trouble.UNMAPPABLE && event.inJournal() == event.inCopy()) {
      throw Destination.BAD;
    }
    return change;
  }

  private SourceReader join(Assignments assignments) {
    member = new Member(world, this, assignments);
    world.group.join(member);
    return member;
  }

  void stop() {
    world.simulation.note(() -> this + " is told to stop");
    world.checkers.forEach(checker -> checker.stopping(this));
    run.stop();
  }

  void crash() {
    world.simulation.note(() -> this + " crashes");
    exit();
  }

  private void ended(Throwable failure) {
    world.simulation.count(failure == null ? "run completed" : "run failed");
    world.simulation.note(
        () -> this + " ends " + run.summary() + (failure == null ? "" : failure.getMessage()));
    world.checkers.forEach(checker -> checker.ended(this, failure));
    exit();
  }

  private void exit() {
    host.kill();
    world.clock.after(world.chance.between(0, 3_000), () -> world.group.leave(member));
    world.replace(this);
  }

  @Override
  public String toString() {
    return "#" + number;
  }
}
