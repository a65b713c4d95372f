package io.cdcsink.simulation.engine;

import io.cdcsink.change.Change;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Delivery;
import io.cdcsink.status.RunSummary;
import io.cdcsink.status.SinkSummary;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** G6: reading pauses when a buffer is full, and batches keep to their limits and their lanes. */
final class BoundedMemory extends Checker {
  private static final int REPLACED_CHANGE_BYTES = 48;

  private final int largestRead;

  BoundedMemory(World world) {
    super(world);
    int perRecord =
        world.log.all().stream().mapToInt(entry -> entry.events().size()).max().orElseThrow();
    largestRead = Member.MAX_PAGES * world.settings.pageRecords() * perRecord;
  }

  @Override
  void reading(Instance instance) {
    RunSummary summary = instance.run.summary();
    for (Destination destination : world.destinations) {
      SinkSummary sink = summary.sink(destination.name());
      long held = sink.read() - NothingSilent.settled(sink);
      long room = destination.delivery.bufferRecords();
      long bytes = destination.delivery.bufferBytes();
      // A change that another has replaced takes only a few bytes, and is not among the records.
      room =
          destination.wantsEveryChange()
              ? Math.min(room, bytes / Log.MIN_RECORD_BYTES)
              : bytes / REPLACED_CHANGE_BYTES;
      // Changes that wait to be tried again get as much room again.
      long limit = (world.settings.troubles() > 0 ? 2 * room : room) + largestRead;
      check(
          held <= limit,
          () ->
              "%s reads on with %d changes held for the %s"
                  .formatted(instance, held, destination.name()));
    }
  }

  @Override
  void sent(Destination destination, List<Batch> inFlight) {
    Delivery limits = destination.delivery;
    List<Change> batch = inFlight.get(inFlight.size() - 1).changes();
    long most = Math.min(limits.batchRecords(), limits.batchBytes() / Log.MIN_RECORD_BYTES);
    check(batch.size() <= most, () -> "a batch holds " + batch.size() + " changes");
    check(inFlight.size() <= limits.lanes(), () -> inFlight.size() + " batches are in flight");
    Set<String> keys = new HashSet<>();
    batch.forEach(change -> keys.add(world.log.eventOf(change).key()));
    for (Batch other : inFlight.subList(0, inFlight.size() - 1)) {
      other
          .changes()
          .forEach(
              change ->
                  check(
                      !keys.contains(world.log.eventOf(change).key()),
                      () -> "two batches in flight share a key"));
    }
  }
}
