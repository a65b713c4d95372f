package io.cdcsink.redis.internal.write;

import io.cdcsink.change.Change;
import io.cdcsink.redis.internal.client.Checks;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.guard.RowKeys;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.lettuce.core.ScanArgs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Applies batches and truncates, and waits until so many replicas have them. */
public record GuardedWriter(
    Connection connection, RowKeys keys, Layout layout, Expiry expiry, int replicas) {

  /** Fails unless the user may run the commands that writes and truncates need. */
  public Mono<Void> checkPermissions(Session session) {
    var commands = new ArrayList<>(List.of("get", "mget", "set", "mset", "exists", "type"));
    commands.addAll(layout.commands());
    return Checks.scriptsMayRun(session, commands)
        .thenMany(session.primaries().concatMap(node -> node.scan(ScanArgs.Builder.limit(1))))
        .then();
  }

  public Mono<List<Outcome>> write(Batch batch) {
    return Mono.fromSupplier(() -> new BatchWrite(batch, keys, layout, expiry))
        .flatMap(write -> replicated(write::send).then(Mono.fromSupplier(write::outcomes)));
  }

  public Mono<Void> truncate(Change truncate) {
    return Flux.defer(() -> Flux.fromIterable(keys.ownersOfTruncated(truncate)))
        .concatMap(owner -> replicated(new Truncation(truncate, owner, layout)::apply))
        .then();
  }

  private Mono<Void> replicated(Function<Session, Flux<?>> work) {
    return connection
        .use(session -> Flux.<Object>concat(work.apply(session), session.awaitReplicas(replicas)))
        .then();
  }
}
