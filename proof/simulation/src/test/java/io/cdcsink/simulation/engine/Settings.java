package io.cdcsink.simulation.engine;

import io.cdcsink.simulation.Chance;
import io.cdcsink.sink.Delivery;
import java.time.Duration;

/**
 * What one seed varies. Each feature is off in many seeds, so that the others get far.
 *
 * @param mishaps the percentage of calls that go wrong
 * @param troubles the percentage of changes that a sink refuses, for a while or for good
 * @param scattered whether a key's changes are in several partitions, as after repartitioning
 * @param wholeBatches whether sinks fail a batch whole, as a transaction does
 * @param marks whether the copy keeps marks, and so may lose rows
 * @param probe whether it also has a row probe, and so may have a table emptied
 * @param parts how many parts of the copy can go back by themselves
 * @param retention whether the log may be cut, so that a refill is impossible
 */
record Settings(
    int partitions,
    int instances,
    int changes,
    int keys,
    int pageRecords,
    int duplicates,
    int mishaps,
    int troubles,
    int latency,
    boolean partials,
    boolean scattered,
    boolean deletes,
    boolean truncates,
    boolean dedupe,
    boolean filters,
    boolean bounded,
    boolean store,
    boolean wholeBatches,
    boolean outageLimit,
    int checkpointInterval,
    int shutdownTimeout,
    boolean marks,
    boolean probe,
    int parts,
    boolean retention) {

  static Settings choose(Chance chance) {
    boolean partials = chance.percent(50);
    boolean marks = chance.percent(35);
    return new Settings(
        chance.between(1, 4),
        chance.between(1, 3),
        chance.oneOf(15, 50, 120),
        chance.oneOf(1, 3, 10),
        chance.oneOf(1, 3, 10),
        chance.oneOf(0, 5, 20),
        chance.oneOf(0, 3, 15),
        chance.oneOf(0, 0, 3, 15),
        chance.oneOf(1, 30, 400),
        partials,
        !partials && chance.percent(30),
        chance.percent(75),
        chance.percent(40),
        chance.percent(50),
        chance.percent(30),
        chance.percent(25),
        chance.percent(50),
        chance.percent(30),
        !partials && chance.percent(15),
        chance.oneOf(300, 1_000, 5_000, 3_600_000),
        chance.oneOf(0, 2_000, 20_000),
        marks,
        marks && chance.percent(40),
        marks ? chance.oneOf(1, 1, 2) : 1,
        marks && chance.percent(25));
  }

  static Delivery chooseDelivery(Chance chance) {
    return Delivery.defaults()
        .withLanes(chance.between(1, 4))
        .withBatch(chance.oneOf(1, 3, 100), chance.oneOf(150, 100_000))
        .withBuffer(chance.oneOf(2, 10, 1_000), chance.oneOf(400, 100_000, 100_000))
        .withBackoff(Duration.ofMillis(chance.oneOf(20, 500)), Duration.ofSeconds(2))
        .withAttempts(chance.between(3, 5))
        .withWriteTimeout(Duration.ofSeconds(2));
  }
}
