package io.cdcsink.redis.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.Script;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.redis.internal.guard.GuardKeys;
import io.cdcsink.redis.internal.guard.RowKeys;
import io.cdcsink.redis.internal.guard.StoredGuard;
import io.cdcsink.redis.internal.write.Layout;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import io.lettuce.core.KeyScanArgs;
import io.lettuce.core.KeyValue;
import io.lettuce.core.ScanArgs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The rows that a RedisSink holds. A target is the pattern that its table's keys match. */
public record RedisCopy(
    Connection connection, Naming naming, RowKeys keys, Layout layout, BooleanSupplier mayLackRows)
    implements Copy {
  private static final Script REMOVE = Script.of(RedisCopy.class, "remove.lua");
  private static final int READS_IN_FLIGHT = 256;

  @Override
  public boolean expires() {
    return mayLackRows.getAsBoolean();
  }

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return Mono.fromSupplier(
            () -> batch.changes().stream().map(c -> keys.of(c.table()).keyOf(c)).toList())
        .flatMapMany(
            rows ->
                connection.use(
                    session ->
                        Flux.range(0, rows.size())
                            .flatMapSequential(
                                i -> read(session, rows.get(i), batch.changes().get(i)),
                                READS_IN_FLIGHT)))
        .collectList();
  }

  private Mono<Found> read(Session session, byte[] key, Change change) {
    byte[] floor = GuardKeys.floorOf(keys.of(change.table()).owner(), session.slot(key));
    return Mono.zip(
        StoredRows.differences(session, layout, key, change).singleOptional(),
        session.commands().mget(GuardKeys.guardOf(key), floor).collectList(),
        (differing, guards) ->
            new Found(
                KeyPatterns.of(naming, change),
                differing.isPresent() ? new String(key, UTF_8) : null,
                differing.orElse(List.of()),
                guard(guards.get(0), change),
                guard(guards.get(1), change)));
  }

  private static @Nullable Guard guard(KeyValue<byte[], byte[]> stored, Change change) {
    return stored.hasValue() ? StoredGuard.read(stored.getValue(), change.table()) : null;
  }

  @Override
  public Flux<Entry> scan(String pattern, Set<Table> tables) {
    return scanAll(List.of(pattern), tables).map(Map.Entry::getValue);
  }

  /** One pass for all patterns, since a scan visits every key whatever its pattern. */
  @Override
  public Flux<Map.Entry<String, Entry>> scanAll(List<String> targets, Set<Table> tables) {
    if (targets.isEmpty()) {
      return Flux.empty();
    }
    List<String> owners = tables.stream().flatMap(t -> keys.of(t).owners().stream()).toList();
    var patterns = new KeyPatterns(targets);
    ScanArgs rows =
        KeyScanArgs.Builder.type(layout.type()).match(targets.size() == 1 ? targets.get(0) : "*");
    return connection
        .use(
            session ->
                session.scan(rows).concatMap(page -> entries(session, page, patterns, owners), 0))
        .concatMapIterable(entries -> entries, 1);
  }

  private static Mono<List<Map.Entry<String, Entry>>> entries(
      Session session, List<byte[]> keys, KeyPatterns patterns, List<String> owners) {
    return Flux.fromIterable(keys)
        .flatMap(
            key ->
                Mono.justOrEmpty(patterns.matching(new String(key, UTF_8)))
                    .zipWhen(pattern -> entry(session, key, owners), Map::entry),
            READS_IN_FLIGHT)
        .collectList();
  }

  /** A row's revision is its guard, which every write of ours replaces. */
  private static Mono<Entry> entry(Session session, byte[] key, List<String> owners) {
    return session
        .commands()
        .get(GuardKeys.guardOf(key))
        .defaultIfEmpty(new byte[0])
        .map(
            guard -> {
              boolean isOurs = StoredGuard.isOwnedBy(guard, owners);
              return new Entry(
                  new String(key, UTF_8),
                  new String(guard, UTF_8),
                  guard.length > 0 && !isOurs,
                  isOurs ? StoredGuard.read(guard, Table.named("a scanned table")) : null);
            });
  }

  @Override
  public Mono<Void> remove(String pattern, List<Entry> entries) {
    return connection
        .use(
            session ->
                Flux.fromIterable(entries)
                    .flatMap(
                        entry -> {
                          byte[] key = entry.id().getBytes(UTF_8);
                          Guard tombstone = entry.guard();
                          return REMOVE.run(
                              session,
                              List.of(key, GuardKeys.guardOf(key)),
                              List.of(
                                  Script.argument(entry.revision()),
                                  tombstone == null
                                      ? new byte[0]
                                      : StoredGuard.replacing(entry.revision(), tombstone)));
                        }))
        .then();
  }

  @Override
  public Mono<List<Key>> keysOf(String target, Table table, List<Entry> entries) {
    return Mono.just(Targets.keysOf(naming, table, entries.stream().map(Entry::id).toList()));
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    List<String> owners = keys.of(table).owners();
    return connection
        .use(
            session ->
                session
                    .scan(ScanArgs.Builder.matches(GuardKeys.PATTERN_WITH_FLOORS))
                    .concatMap(
                        found ->
                            Flux.fromIterable(found)
                                .flatMap(key -> clear(session, key, owners))
                                .count(),
                        0))
        .then();
  }

  private static Mono<Long> clear(Session session, byte[] key, List<String> owners) {
    return session
        .commands()
        .get(key)
        .filter(guard -> StoredGuard.isOwnedBy(guard, owners))
        .flatMap(guard -> session.commands().del(key));
  }
}
