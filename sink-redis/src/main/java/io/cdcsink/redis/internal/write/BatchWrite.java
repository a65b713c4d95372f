package io.cdcsink.redis.internal.write;

import static io.cdcsink.redis.internal.client.Script.argument;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.guard.GuardKeys;
import io.cdcsink.redis.internal.guard.RowKeys;
import io.cdcsink.redis.internal.guard.StoredGuard;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One batch, as calls of write.lua, and the outcome of each change. */
final class BatchWrite {
  private static final int WRONG_TYPE = 1;
  private static final int NO_ROW = 2;
  private static final int OTHER_TABLE = 4;
  private static final int TABLES_IN_FLIGHT = 256;

  private final Layout layout;
  private final Expiry expiry;
  private final Outcome[] outcomes;
  private final Map<RowKeys.OfTable, List<Write>> byTable = new HashMap<>();

  @SuppressWarnings("ArrayRecordComponent") // never compared, and too many to copy
  private record Write(
      int index, Change change, byte[] key, byte[] guardKey, byte[] guard, List<byte[]> row) {}

  /** Encodes the batch, here and not on a thread of Netty's. */
  BatchWrite(Batch batch, RowKeys keys, Layout layout, Expiry expiry) {
    this.layout = layout;
    this.expiry = expiry;
    outcomes = new Outcome[batch.changes().size()];
    Arrays.fill(outcomes, Outcome.applied());
    for (int index = 0; index < outcomes.length; index++) {
      Change change = batch.changes().get(index);
      try {
        add(index, change, keys.of(change.table()));
      } catch (BadChangeException e) {
        outcomes[index] = Outcome.failed(e);
      }
    }
  }

  private void add(int index, Change change, RowKeys.OfTable table) {
    byte[] key = table.keyOf(change);
    byte[] guard = StoredGuard.of(change, table.owner());
    List<byte[]> row = change.operation().isUpsert() ? layout.arguments().apply(change) : List.of();
    byTable
        .computeIfAbsent(table, unused -> new ArrayList<>())
        .add(new Write(index, change, key, GuardKeys.guardOf(key), guard, row));
  }

  /** Emits as each call is answered. */
  Flux<?> send(Session session) {
    return Flux.fromIterable(byTable.entrySet())
        .flatMap(table -> send(session, table.getKey(), table.getValue()), TABLES_IN_FLIGHT);
  }

  /**
   * A Cluster's primary refuses a call across slots if one of the slots is moving or has moved, and
   * some servers always do. A call for each slot follows redirects, and repeating a write is safe.
   */
  private Flux<?> send(Session session, RowKeys.OfTable table, List<Write> all) {
    Function<List<Write>, Publisher<Object>> inOneSlot = some -> call(session, table, some, false);
    if (!session.isCluster()) {
      return session.bySlot(all, Write::key, inOneSlot);
    }
    return session.byPrimary(
        all,
        Write::key,
        writes ->
            call(session, table, writes, true)
                .flux()
                .onErrorResume(
                    RedisCommandExecutionException.class,
                    refused -> session.bySlot(writes, Write::key, inOneSlot)));
  }

  /** Once {@link #send} has completed. */
  List<Outcome> outcomes() {
    return Arrays.asList(outcomes);
  }

  private Mono<Object> call(
      Session session, RowKeys.OfTable table, List<Write> writes, boolean acrossSlots) {
    int count = writes.size();
    var keys = new byte[acrossSlots ? 3 * count : 2 * count + 1][];
    List<byte[]> arguments = new ArrayList<>(2 * count + 5);
    arguments.add(argument(expiry.row()));
    arguments.add(argument(expiry.guard()));
    arguments.add(argument(expiry.tombstone()));
    arguments.add(kinds(writes));
    arguments.add(argument(String.join(" ", table.owners())));
    for (int i = 0; i < count; i++) {
      Write write = writes.get(i);
      keys[i] = write.key;
      keys[count + i] = write.guardKey;
      if (acrossSlots || i == 0) {
        keys[2 * count + i] = GuardKeys.floorOf(table.owner(), session.slot(write.key));
      }
      arguments.add(write.guard);
      for (int part = 0; part < write.row.size(); part++) {
        arguments.add(write.row.get(part));
      }
    }
    List<byte[]> declared = Arrays.asList(keys);
    if (acrossSlots) {
      arguments.addAll(declared);
      declared = declared.subList(0, 1);
    }
    return layout
        .script()
        .run(session, declared, arguments)
        .doOnNext(refusals -> recordRefusals(writes, refusals))
        .cast(Object.class);
  }

  private static byte[] kinds(List<Write> writes) {
    var kinds = new byte[writes.size()];
    for (int i = 0; i < kinds.length; i++) {
      Change change = writes.get(i).change;
      kinds[i] = (byte) (change.isPartial() ? 'p' : change.operation().isUpsert() ? 'w' : 'd');
    }
    return kinds;
  }

  private void recordRefusals(List<Write> writes, List<Object> refusals) {
    for (int i = 0; i < refusals.size(); i += 2) {
      Write write = writes.get(((Long) refusals.get(i)).intValue());
      outcomes[write.index] =
          refusals.get(i + 1) instanceof byte[] guard
              ? Outcome.stale(StoredGuard.read(guard, write.change.table()))
              : Outcome.failed(failure((Long) refusals.get(i + 1), write.change));
    }
  }

  private CdcException failure(Long code, Change change) {
    return switch (code.intValue()) {
      case WRONG_TYPE ->
          new BadChangeException(
              "its Redis key holds something other than a %s. Delete that key, or name rows otherwise"
                  .formatted(layout.type()));
      case OTHER_TABLE ->
          Renames.clash(change.table(), "a table whose row has the same key", "Redis");
      case NO_ROW -> new MissingRowException();
      default ->
          new BadChangeException(
              "the change is partial, and its Redis key holds no JSON object to merge it into");
    };
  }
}
