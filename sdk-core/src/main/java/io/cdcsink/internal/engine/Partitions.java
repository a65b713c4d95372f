package io.cdcsink.internal.engine;

import io.cdcsink.checkpoint.Checkpoint;
import io.cdcsink.checkpoint.CheckpointStore;
import io.cdcsink.checkpoint.Position;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.failure.UnavailableException;
import io.cdcsink.source.Assignments;
import io.cdcsink.source.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The partitions that this run owns: taking them on from their checkpoints, and giving them up. */
final class Partitions implements Assignments {
  private static final Duration STORE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration REVOKE_WAIT = Duration.ofSeconds(5);

  private final Context context;
  private final List<SinkBuffer> sinks;
  private final Set<String> sinkNames;
  private final Map<String, Owned> owned = new ConcurrentHashMap<>();
  private final List<Revocation> revocations = new ArrayList<>();
  private boolean everAssigned;
  private boolean closing;

  record Owned(Ledger ledger, Decoding decoding) {}

  private record Revocation(Set<String> names, MonoSink<Map<String, Checkpoint>> reply) {}

  Partitions(Context context, List<SinkBuffer> sinks) {
    this.context = context;
    this.sinks = sinks;
    this.sinkNames = sinks.stream().map(SinkBuffer::name).collect(Collectors.toUnmodifiableSet());
  }

  @Nullable Owned get(String partition) {
    return owned.get(partition);
  }

  /** Called from any thread. */
  List<Ledger> ledgers() {
    return owned.values().stream().map(Owned::ledger).toList();
  }

  boolean wereEverAssigned() {
    return everAssigned;
  }

  @Override
  public Mono<Map<String, Position>> assign(List<Partition> partitions) {
    CheckpointStore store = context.plan().checkpoints();
    Mono<Map<String, Checkpoint>> stored =
        store == null
            ? Mono.just(Map.of())
            : context
                .loop()
                .within(STORE_TIMEOUT, () -> store.load(context.plan().name()))
                .single()
                .onErrorMap(Partitions::blameStore);
    return stored.flatMap(
        checkpoints -> onLoop(reply -> reply.success(takeOn(partitions, checkpoints))));
  }

  @Override
  public boolean hasCheckpointStore() {
    return context.plan().checkpoints() != null;
  }

  private static CdcException blameStore(Throwable error) {
    CdcException failure = Failures.ofIo(error);
    return failure instanceof SetupException
        ? failure
        : new UnavailableException(
            "its checkpoints cannot be loaded: " + failure.getMessage(), failure);
  }

  private Map<String, Position> takeOn(List<Partition> partitions, Map<String, Checkpoint> stored) {
    Map<String, Position> starts = new HashMap<>();
    Map<String, Owned> taken = new HashMap<>();
    for (Partition partition : partitions) {
      Checkpoint start =
          hasCheckpointStore() ? stored.get(partition.name()) : partition.checkpoint();
      if (start != null) {
        check(partition, start);
        starts.put(partition.name(), start.position());
      }
      var ledger = new Ledger(partition, start, sinkNames, context.loop().now());
      taken.put(
          partition.name(),
          new Owned(
              ledger,
              new Decoding(context.plan().format(), ledger.formatState())
                  .reportingTo(context.notices())));
    }
    drop(taken.keySet());
    owned.putAll(taken);
    everAssigned = true;
    return starts;
  }

  private void check(Partition partition, Checkpoint start) {
    if (Continuity.isReplaced(start, partition.logId())) {
      throw new SetupException(
          ("%s was re-created or replaced since its checkpoint, whose position means nothing in it."
                  + " Reset the checkpoint to read it from the start.")
              .formatted(partition.name()));
    }
    List<String> added = Continuity.addedSinks(start, sinkNames);
    if (!added.isEmpty()) {
      throw new SetupException(
          ("The checkpoint of %s was made for sinks %s, so %s would miss the changes before it. Reset the"
                  + " checkpoint to read from the start, or give the new sink a pipeline of its own.")
              .formatted(partition.name(), start.sinks(), added));
    }
  }

  @Override
  public Mono<Map<String, Checkpoint>> revoke(Set<String> names) {
    return this.<Map<String, Checkpoint>>onLoop(
            reply -> {
              var revocation = new Revocation(names, reply);
              revocations.add(revocation);
              context.loop().after(REVOKE_WAIT, () -> finish(revocation));
            })
        .flatMap(this::storeIfPossible);
  }

  /** Ends the revocations that have nothing left to wait for. */
  void advance() {
    for (Revocation revocation : List.copyOf(revocations)) {
      if (closing || ledgersOf(revocation.names).allMatch(Ledger::isDrained)) {
        finish(revocation);
      }
    }
  }

  private void finish(Revocation revocation) {
    if (revocations.remove(revocation)) {
      Map<String, Checkpoint> last = Ledger.uncommitted(ledgersOf(revocation.names).toList());
      drop(revocation.names);
      revocation.reply.success(closing ? Map.of() : last);
    }
  }

  /** If this fails, the next owner only reads a little again. */
  private Mono<Map<String, Checkpoint>> storeIfPossible(Map<String, Checkpoint> checkpoints) {
    CheckpointStore store = context.plan().checkpoints();
    if (store == null || checkpoints.isEmpty()) {
      return Mono.just(checkpoints);
    }
    return context
        .loop()
        .within(STORE_TIMEOUT, () -> store.save(context.plan().name(), checkpoints))
        .thenReturn(checkpoints)
        .onErrorReturn(Map.of());
  }

  @Override
  public void lose(Set<String> names) {
    context.loop().post(() -> drop(names));
  }

  /** The last commit has been tried, so a source that leaves its group has nothing to add. */
  void close() {
    closing = true;
  }

  private void drop(Set<String> names) {
    List<Ledger> dropped = ledgersOf(names).toList();
    dropped.forEach(Ledger::drop);
    owned.keySet().removeAll(names);
    if (!dropped.isEmpty()) {
      sinks.forEach(SinkBuffer::abandonOrphans);
    }
  }

  private Stream<Ledger> ledgersOf(Set<String> names) {
    return names.stream().map(owned::get).filter(Objects::nonNull).map(Owned::ledger);
  }

  private <T> Mono<T> onLoop(Consumer<MonoSink<T>> task) {
    return Mono.create(
        reply -> {
          Runnable answer =
              () -> {
                try {
                  task.accept(reply);
                } catch (SetupException e) {
                  reply.error(e);
                }
              };
          if (!context.loop().post(answer)) {
            reply.error(new UnavailableException("the run has ended"));
          }
        });
  }
}
