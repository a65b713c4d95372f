package io.cdcsink.simulation.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import reactor.core.publisher.Mono;

/** Kept checkpoints, which never move back: a checkpoint store's, or the group's own. */
final class Checkpoints {
  final Server server;
  private final World world;
  private final Map<String, Checkpoint> kept = new TreeMap<>();

  Checkpoints(World world, String name) {
    this.world = world;
    server = new Server(world, name);
  }

  Checkpoint get(int partition) {
    return kept.get(Log.name(partition));
  }

  boolean isAtEnd(int partition) {
    Checkpoint checkpoint = get(partition);
    return (checkpoint == null ? 0 : checkpoint.position().offset())
        == world.log.endOffset(partition);
  }

  void lose() {
    kept.clear();
  }

  /** A checkpoint is checked when it is sent, since from then on nothing can stop it. */
  Mono<Void> save(
      Instance instance, Map<String, Checkpoint> checkpoints, Predicate<String> allowed) {
    Map<String, Checkpoint> sorted = new TreeMap<>(checkpoints);
    sorted.forEach(
        (name, checkpoint) -> {
          world.simulation.note(
              () ->
                  instance
                      + " commits "
                      + name
                      + " at "
                      + checkpoint.position().offset()
                      + " to "
                      + server.name);
          world.checkers.forEach(checker -> checker.committing(Log.partition(name), checkpoint));
        });
    return server.run(
        instance,
        () -> {
          if (!sorted.keySet().stream().allMatch(allowed)) {
            throw Server.UNAVAILABLE;
          }
          sorted.forEach((name, checkpoint) -> kept.merge(name, checkpoint, Checkpoints::further));
          world.simulation.count("commit");
          world.checkers.forEach(Checker::committed);
        });
  }

  private static Checkpoint further(Checkpoint old, Checkpoint next) {
    return old.position().offset() > next.position().offset() ? old : next;
  }

  CheckpointStore store(Instance instance) {
    return new CheckpointStore() {
      @Override
      public Mono<Map<String, Checkpoint>> load(String pipeline) {
        return server.call(instance, () -> new TreeMap<>(kept));
      }

      @Override
      public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
        return Checkpoints.this.save(instance, checkpoints, name -> true);
      }

      @Override
      public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
        throw new UnsupportedOperationException("Only an operator resets");
      }
    };
  }
}
