package io.cdcsink.postgres.internal.write;

import static java.util.stream.Collectors.joining;

import io.cdcsink.failure.UnavailableException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.Definitions;
import io.cdcsink.postgres.internal.catalog.TargetTable;
import io.cdcsink.postgres.internal.row.RowStatement;
import io.cdcsink.postgres.internal.row.RowWrite;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Rows that swap values under a deferrable unique constraint succeed only in one transaction, yet
 * they come in different lanes or batches. So recent writes that failed as duplicates are kept, and
 * tried together. Writing another lane's change is safe: it goes through its guard, and that lane's
 * own retry then finds an equal version. Thread-safe.
 */
final class DuplicateRetries {
  private static final int MAX_WAITING = 1_000;

  /** A write that is still being retried is entered again well within this. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  private final Map<RowWrite.GuardId, Waiting> waiting = new LinkedHashMap<>();

  private record Waiting(RowWrite write, long sinceNanos) {}

  /** After a batch: tries its duplicates again with those of others, and updates their outcomes. */
  Mono<Void> resolve(Session session, List<RowWrite> batch, FailureIsolation isolation) {
    return Flux.fromIterable(update(batch, isolation.duplicates()))
        .concatMap(writes -> tryTogether(session, writes, isolation))
        .then();
  }

  /** Leaves out the writes that still collide, until the rest fit or none are left. */
  private Mono<Void> tryTogether(
      Session session, List<RowWrite> writes, FailureIsolation isolation) {
    if (writes.size() < 2) {
      return Mono.empty();
    }
    return new WriteTransaction(session, Definitions.NONE, writes)
        .run(group -> colliding(session, group))
        .doOnNext(
            refused -> {
              isolation.committed(writes, refused);
              forget(writes);
            })
        .then()
        .onErrorResume(
            Rollback.class,
            rollback ->
                tryTogether(session, FailureIsolation.without(writes, rollback.writes), isolation))
        // Each write keeps the failure that it had.
        .onErrorComplete(error -> !(SqlFailures.classify(error) instanceof UnavailableException));
  }

  private static Mono<List<RowWrite>> colliding(Session session, RowStatement group) {
    TargetTable table = group.table();
    String hasDuplicate =
        table.deferrableKeys().stream()
            .map(
                key ->
                    "(SELECT count(*) FROM %s o WHERE (%s) = (%s)) > 1"
                        .formatted(
                            table.name(),
                            Sql.columns("o", key.columns()),
                            Sql.columns("t", key.columns())))
            .collect(joining(" OR "));
    return group.select(
        session,
        "SELECT i.n::int FROM %s, %s t WHERE %s AND (%s)"
            .formatted(group.input(), table.name(), group.sameKey(), hasDuplicate));
  }

  /** Gives the waiting writes of each target that has a new duplicate. */
  private synchronized List<List<RowWrite>> update(
      List<RowWrite> batch, List<RowWrite> duplicates) {
    long now = System.nanoTime();
    forget(batch);
    waiting.values().removeIf(old -> now - old.sinceNanos > MAX_WAIT.toNanos());
    Set<Integer> targets = new HashSet<>();
    for (RowWrite write : duplicates) {
      if (!write.target().table().deferrableKeys().isEmpty() && waiting.size() < MAX_WAITING) {
        waiting.put(write.guardId(), new Waiting(write, now));
        targets.add(write.target().id());
      }
    }
    return targets.stream().map(this::waitingFor).toList();
  }

  private List<RowWrite> waitingFor(int target) {
    return waiting.values().stream()
        .map(Waiting::write)
        .filter(write -> write.target().id() == target)
        .toList();
  }

  private synchronized void forget(List<RowWrite> writes) {
    if (!waiting.isEmpty()) {
      writes.forEach(write -> waiting.remove(write.guardId()));
    }
  }
}
