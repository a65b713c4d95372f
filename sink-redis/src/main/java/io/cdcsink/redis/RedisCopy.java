package io.cdcsink.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcsink.change.Change;
import io.cdcsink.change.Key;
import io.cdcsink.change.Row;
import io.cdcsink.change.Table;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.redis.internal.client.Connection;
import io.cdcsink.redis.internal.client.OwnKeys;
import io.cdcsink.redis.internal.client.Script;
import io.cdcsink.redis.internal.client.Session;
import io.cdcsink.sink.Batch;
import io.cdcsink.sink.Copy;
import io.cdcsink.sink.Guard;
import io.cdcsink.sink.Naming;
import io.cdcsink.sink.Targets;
import io.lettuce.core.KeyScanArgs;
import io.lettuce.core.KeyValue;
import io.lettuce.core.ScanArgs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a {@link RedisSink} holds. A target is the pattern that its table's keys match. */
record RedisCopy(
    Connection connection, Naming naming, RowKeys keys, Layout layout, BooleanSupplier mayLackRows)
    implements Copy {
  private static final Script REMOVE = Script.of(RedisCopy.class, "remove.lua");
  private static final String ANY_VALUE = "\u0001";
  private static final Pattern GLOB = Pattern.compile("[*?\\[\\]\\\\]");
  private static final int READS_IN_FLIGHT = 256;

  @Override
  public boolean expires() {
    return mayLackRows.getAsBoolean();
  }

  @Override
  public Mono<List<Found>> read(Batch batch) {
    return Mono.fromSupplier(() -> batch.changes().stream().map(keys::keyOf).toList())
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
    byte[] floor = GuardKeys.floorOf(keys.ownerOf(change.table()), session.slot(key));
    return Mono.zip(
        StoredRows.differences(session, layout, key, change).singleOptional(),
        session.commands().mget(GuardKeys.guardOf(key), floor).collectList(),
        (differing, guards) ->
            new Found(
                pattern(change),
                differing.isPresent() ? new String(key, UTF_8) : null,
                differing.orElse(List.of()),
                guard(guards.get(0), change),
                guard(guards.get(1), change)));
  }

  private static @Nullable Guard guard(KeyValue<byte[], byte[]> stored, Change change) {
    return stored.hasValue() ? StoredGuard.read(stored.getValue(), change.table()) : null;
  }

  /** Null if the naming does more with a key's values than to put them in. */
  private @Nullable String pattern(Change change) {
    Map<String, String> anyKey = new LinkedHashMap<>();
    change.key().columns().columns().forEach(column -> anyKey.put(column, ANY_VALUE));
    try {
      String name =
          Targets.name(
              naming,
              change.table(),
              anyKey.isEmpty() ? Key.ofText(ANY_VALUE) : Key.of(Row.of(anyKey)));
      return name.contains(ANY_VALUE)
          ? GLOB.matcher(name).replaceAll("\\\\$0").replace(ANY_VALUE, "*")
          : null;
    } catch (BadChangeException needsARealKey) {
      return null;
    }
  }

  /** A row's revision is its guard, which every write of ours replaces. */
  @Override
  public Flux<Entry> scan(String pattern, Set<Table> tables) {
    List<String> owners = tables.stream().flatMap(table -> keys.ownersOf(table).stream()).toList();
    ScanArgs rows = KeyScanArgs.Builder.type(layout.type()).match(pattern);
    return connection
        .use(
            session ->
                session
                    .scan(rows)
                    .concatMap(
                        found ->
                            Flux.fromIterable(found)
                                .filter(key -> !new String(key, UTF_8).startsWith(OwnKeys.PREFIX))
                                .flatMap(key -> entry(session, key, owners), READS_IN_FLIGHT)
                                .collectList(),
                        0))
        .concatMapIterable(entries -> entries, 1);
  }

  private static Mono<Entry> entry(Session session, byte[] key, List<String> owners) {
    return session
        .commands()
        .get(GuardKeys.guardOf(key))
        .defaultIfEmpty(new byte[0])
        .map(
            guard ->
                new Entry(
                    new String(key, UTF_8),
                    new String(guard, UTF_8),
                    guard.length > 0
                        && owners.stream()
                            .noneMatch(owner -> StoredGuard.isOwnedBy(guard, owner))));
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
                          return REMOVE.run(
                              session,
                              List.of(key, GuardKeys.guardOf(key)),
                              List.of(Script.argument(entry.revision())));
                        }))
        .then();
  }

  @Override
  public Mono<Void> clearGuards(Table table) {
    List<String> owners = keys.ownersOf(table);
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
        .filter(guard -> owners.stream().anyMatch(owner -> StoredGuard.isOwnedBy(guard, owner)))
        .flatMap(guard -> session.commands().del(key));
  }
}
