package io.cdcsink.redis;

import static io.cdcsink.redis.internal.client.Script.argument;

import io.cdcsink.change.Change;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.MissingRowException;
import io.cdcsink.internal.shared.Renames;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One batch, as calls of write.lua, and what became of each change. */
final class Writer {
  private static final int WRONG_TYPE = 1;
  private static final int NO_ROW = 2;
  private static final int OTHER_TABLE = 4;
  private static final int TABLES_IN_FLIGHT = 32;

  private final Layout layout;
  private final Expiry expiry;
  private final Outcome[] outcomes;
  private final Map<List<String>, List<Write>> byOwners = new HashMap<>();

  @SuppressWarnings("ArrayRecordComponent") // never compared, and too many to copy
  private record Write(
      int place, Change change, byte[] key, byte[] guardKey, byte[] guard, List<byte[]> row) {}

  /** Encodes the batch, here and not on a thread of Netty's. */
  Writer(Batch batch, RowKeys keys, Layout layout, Expiry expiry) {
    this.layout = layout;
    this.expiry = expiry;
    outcomes = batch.allApplied().toArray(Outcome[]::new);
    for (int place = 0; place < outcomes.length; place++) {
      try {
        add(place, batch.changes().get(place), keys);
      } catch (BadChangeException e) {
        outcomes[place] = Outcome.failed(e);
      }
    }
  }

  private void add(int place, Change change, RowKeys keys) {
    byte[] key = keys.keyOf(change);
    List<String> owners = keys.ownersOf(change.table());
    List<byte[]> row = change.operation().isUpsert() ? layout.arguments().apply(change) : List.of();
    byOwners
        .computeIfAbsent(owners, unused -> new ArrayList<>())
        .add(
            new Write(
                place,
                change,
                key,
                GuardKeys.guardOf(key),
                StoredGuard.of(change, owners.get(0)),
                row));
  }

  /** Emits as each call is answered. */
  Flux<?> send(Session session) {
    return Flux.fromIterable(byOwners.entrySet())
        .flatMap(
            table ->
                session.bySlot(
                    table.getValue(), Write::key, writes -> call(session, table.getKey(), writes)),
            TABLES_IN_FLIGHT);
  }

  /** Once {@link #send} has completed. */
  List<Outcome> outcomes() {
    return Arrays.asList(outcomes);
  }

  private Mono<?> call(Session session, List<String> owners, List<Write> writes) {
    List<byte[]> keys = new ArrayList<>(2 * writes.size() + 1);
    writes.forEach(write -> keys.add(write.key));
    writes.forEach(write -> keys.add(write.guardKey));
    keys.add(GuardKeys.floorOf(owners.get(0), session.slot(keys.get(0))));

    List<byte[]> arguments = new ArrayList<>(2 * writes.size() + 5);
    arguments.add(argument(expiry.row()));
    arguments.add(argument(expiry.guard()));
    arguments.add(argument(expiry.tombstone()));
    arguments.add(kinds(writes));
    arguments.add(argument(String.join(" ", owners)));
    writes.forEach(write -> arguments.add(write.guard));
    writes.forEach(write -> arguments.addAll(write.row));

    return layout.script().run(session, keys, arguments).doOnNext(reply -> note(writes, reply));
  }

  private static byte[] kinds(List<Write> writes) {
    var kinds = new byte[writes.size()];
    for (int i = 0; i < kinds.length; i++) {
      Change change = writes.get(i).change;
      kinds[i] = (byte) (change.isPartial() ? 'p' : change.operation().isUpsert() ? 'w' : 'd');
    }
    return kinds;
  }

  private void note(List<Write> writes, List<Object> refusals) {
    for (int i = 0; i < refusals.size(); i += 2) {
      Write write = writes.get(((Long) refusals.get(i)).intValue());
      outcomes[write.place] =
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
