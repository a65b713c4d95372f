package io.cdcsink.pipeline;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Mono;

final class MemoryCheckpoints implements CheckpointStore {
  final Map<String, Checkpoint> saved = new ConcurrentHashMap<>();

  @Override
  public Mono<Map<String, Checkpoint>> load(String pipeline) {
    return Mono.fromSupplier(() -> Map.copyOf(saved));
  }

  @Override
  public Mono<Void> save(String pipeline, Map<String, Checkpoint> checkpoints) {
    return Mono.fromRunnable(() -> saved.putAll(checkpoints));
  }

  @Override
  public Mono<Void> reset(String pipeline, Map<String, Checkpoint> checkpoints) {
    return Mono.fromRunnable(saved::clear).then(save(pipeline, checkpoints));
  }
}
