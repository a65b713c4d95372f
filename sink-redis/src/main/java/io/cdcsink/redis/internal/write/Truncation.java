package io.cdcsink.redis.internal.write;

import static io.cdcsink.redis.internal.client.Script.argument;

import io.cdcsink.change.Change;
import io.cdcsink.failure.SetupException;
import io.cdcsink.redis.internal.client.Script;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.guard.GuardKeys;
import io.cdcsink.redis.internal.guard.StoredGuard;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One truncate. The table's floor is raised first, so that no writer can add an older row behind
 * the sweep that removes the stored rows. Repeating a truncate is harmless.
 */
final class Truncation {
  private static final Script FLOOR = Script.of(Truncation.class, "guards.lua", "floor.lua");
  private static final Script SWEEP =
      Script.of(Truncation.class, "guards.lua", "keys.lua", "sweep.lua");

  private final Change truncate;
  private final String owner;
  private final List<byte[]> arguments;

  Truncation(Change truncate, String owner, Layout layout) {
    this.truncate = truncate;
    this.owner = owner;
    arguments = List.of(StoredGuard.of(truncate, owner), argument(layout.type()));
  }

  /** Emits as it goes, so that a long sweep is not taken for a server that hangs. */
  Flux<?> apply(Session session) {
    return Flux.concat(
        raiseFloors(session),
        session
            .scan(ScanArgs.Builder.matches(GuardKeys.PATTERN))
            .concatMap(found -> remove(session, found).count(), 0));
  }

  private Flux<?> raiseFloors(Session session) {
    List<byte[]> floors =
        IntStream.range(0, session.isCluster() ? SlotHash.SLOT_COUNT : 1)
            .mapToObj(slot -> GuardKeys.floorOf(owner, slot))
            .toList();
    return session.bySlot(floors, Function.identity(), floor -> run(FLOOR, session, floor));
  }

  private Flux<?> remove(Session session, List<byte[]> found) {
    return session.bySlot(
        found,
        Function.identity(),
        guards -> {
          Stream<byte[]> rows = guards.stream().map(GuardKeys::rowOf);
          return run(SWEEP, session, Stream.concat(rows, guards.stream()).toList());
        });
  }

  private Mono<?> run(Script script, Session session, List<byte[]> keys) {
    return script.run(session, keys, arguments).doOnNext(this::stopIfIncomparable);
  }

  private void stopIfIncomparable(List<Object> reply) {
    if (!reply.isEmpty()) {
      throw new SetupException(
          ("Versions of two schemes met in a truncate of %s: the copy has %s and the truncate has"
                  + " %s. If the stream's format changed on purpose, declare a new epoch.")
              .formatted(
                  truncate.table(),
                  StoredGuard.read((byte[]) reply.get(0), truncate.table()).version(),
                  truncate.version()));
    }
  }
}
