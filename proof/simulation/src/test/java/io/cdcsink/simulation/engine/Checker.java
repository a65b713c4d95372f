package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.cdcsink.source.Partition;
import java.util.List;
import java.util.function.Supplier;

/** Watches one guarantee. The world tells it what happens, as it happens. */
abstract class Checker {
  final World world;

  Checker(World world) {
    this.world = world;
  }

  final void check(boolean holds, Supplier<String> otherwise) {
    world.simulation.check(this, holds, otherwise);
  }

  void assigned(Instance instance, Partition partition, Position start) {}

  void reading(Instance instance) {}

  /** With the decoder's state before the record. */
  void decoded(Instance instance, Log.Entry entry, String state) {}

  /** A decoded change has reached the pipeline's own mapping, on its way to the sinks. */
  void dispatched(Instance instance, Change change) {}

  void called(Instance instance, Server server) {}

  /** The last of one instance's batches in flight has just left. */
  void sent(Destination destination, List<Batch> inFlight) {}

  void answered(Instance instance, Destination destination, List<Outcome> outcomes) {}

  void marking(Instance instance) {}

  void stored(Event event) {}

  /** The copy has lost some of its guards. */
  void wentBack() {}

  void foundNoRow(Event partial) {}

  void journaled(Event event, Change change) {}

  void deadLettered(DeadLetter letter) {}

  void committing(int partition, Checkpoint checkpoint) {}

  void committed() {}

  void frozen(Instance instance, long duration) {}

  void stopping(Instance instance) {}

  /** The failure is null if the run completed. */
  void ended(Instance instance, Throwable failure) {}

  /** Every instance has stopped, and every request has landed. */
  void finished() {}
}
