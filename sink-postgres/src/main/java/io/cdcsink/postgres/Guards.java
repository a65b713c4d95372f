package io.cdcsink.postgres;

import io.cdcsink.change.Change;
import io.cdcsink.change.Version;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.sink.Guard;
import io.r2dbc.spi.Readable;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The guards in cdcsink.guards, and each target's floor: the version of its last truncate. */
final class Guards {
  private static final String FLOORS =
      """
      SELECT id, coalesce(sources[1], '') AS source,
        truncated_version AS version, truncated_micros AS source_micros, true AS deleted
      FROM cdcsink.targets WHERE id = ANY ($1) AND truncated_version IS NOT NULL
      """;

  /**
   * Locks each guard until the commit, even one that refuses, so a key has one writer at a time.
   * All writers lock in the same order, and so cannot deadlock here.
   */
  private static final String ADVANCE =
      """
      INSERT INTO cdcsink.guards AS g (target, key, version, source_micros, deleted_at, format, spelling)
      SELECT target, key, version, micros, CASE WHEN deleted THEN now() END, %1$d, spelling
      FROM unnest($1, $2, $3, $4, $5, $6) i (target, key, version, micros, deleted, spelling)
      ORDER BY target, key COLLATE "C"
      ON CONFLICT (target, key) DO UPDATE SET
        version = excluded.version,
        deleted_at = excluded.deleted_at,
        spelling = excluded.spelling,
        source_micros = CASE g.version WHEN excluded.version THEN g.source_micros ELSE excluded.source_micros END
      WHERE g.format <= %1$d AND g.version <= excluded.version AND %2$s
      """
          .formatted(OwnTables.FORMAT, comparable("g.version", "excluded.version"));

  /** LIMIT keeps this to a look-up per key, whatever the planner believes of the table's size. */
  private static final String REFUSING =
      """
      SELECT n::int, g.version, g.source_micros, g.deleted_at IS NOT NULL AS deleted, g.format::int
      FROM unnest($1, $2, $3) WITH ORDINALITY i (target, key, version, n),
        LATERAL (SELECT * FROM cdcsink.guards WHERE target = i.target AND key = i.key LIMIT 1) g
      WHERE g.version <> i.version OR g.format > %d
      """
          .formatted(OwnTables.FORMAT);

  private static final String PURGE =
      """
      DELETE FROM cdcsink.guards WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM cdcsink.targets t, LATERAL (
          SELECT ctid FROM cdcsink.guards WHERE target = t.id AND deleted_at < now() - t.retention
          LIMIT 5000 FOR UPDATE SKIP LOCKED) old
        WHERE t.retention IS NOT NULL LIMIT 5000))
      """;

  /** It says nothing about another source table that has come to share the target since. */
  private record Floor(String source, Guard guard) {
    boolean refuses(Change change) {
      return guard.refuses(change) && Sources.isSame(source, change.table());
    }
  }

  private Guards() {}

  /** {@link Version#isComparableTo} in SQL. */
  static String comparable(String one, String other) {
    return "(split_part(%1$s, ':', 2) = split_part(%2$s, ':', 2) OR split_part(%1$s, ':', 1) <> split_part(%2$s, ':', 1))"
        .formatted(one, other);
  }

  /** The statement that keeps truncates of these writes' targets out until the commit. */
  static String holdFloors(List<RowWrite> writes) {
    return "SELECT pg_advisory_xact_lock_shared("
        + OwnTables.TARGET_LOCKS
        + ", id) FROM unnest(ARRAY"
        + Arrays.toString(targetsOf(writes))
        + ") id;";
  }

  /** The statement that waits for a target's writers in every process, and keeps them out. */
  static String lockTarget(int id) {
    return "SELECT pg_advisory_xact_lock(" + OwnTables.TARGET_LOCKS + ", " + id + ");";
  }

  /** Moves each key's guard to its write, and gives the writes that are refused, with the guard. */
  static Mono<Map<RowWrite, Guard>> advance(Session session, NewGuards all) {
    return floors(session, targetsOf(all.writes()))
        .flatMap(
            floors -> {
              Map<RowWrite, Guard> refused = new HashMap<>();
              List<RowWrite> rest = new ArrayList<>();
              for (RowWrite write : all.writes()) {
                Floor floor = floors.get(write.mirror().id());
                if (floor != null && floor.refuses(write.change())) {
                  refused.put(write, floor.guard);
                } else {
                  rest.add(write);
                }
              }
              return advanceKeys(session, refused.isEmpty() ? all : NewGuards.of(rest))
                  .doOnNext(
                      found -> found.forEach(one -> refused.put(one.getKey(), one.getValue())))
                  .thenReturn(refused);
            });
  }

  private static Mono<Map<Integer, Floor>> floors(Session session, Integer[] targets) {
    return session
        .query(
            FLOORS,
            row -> Map.entry(Sql.integer(row, "id"), new Floor(Sql.text(row, "source"), read(row))),
            (Object) targets)
        .flatMapIterable(found -> found)
        .collectMap(Map.Entry::getKey, Map.Entry::getValue);
  }

  static Mono<Long> purge(Session session) {
    return session.count(PURGE);
  }

  static @Nullable Long micros(@Nullable Instant time) {
    return time == null
        ? null
        : time.getEpochSecond() * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND);
  }

  private static Mono<List<Map.Entry<RowWrite, Guard>>> advanceKeys(
      Session session, NewGuards guards) {
    List<RowWrite> writes = guards.writes();
    // Nearly always every write is accepted, and the count alone says so.
    return session
        .count(
            ADVANCE,
            guards.targets(),
            guards.keys(),
            guards.versions(),
            guards.times(),
            guards.deleted(),
            guards.spellings())
        .filter(accepted -> accepted < writes.size())
        .flatMap(
            some ->
                session.query(
                    REFUSING,
                    row -> Map.entry(writes.get(Sql.integer(row, "n") - 1), readKnownFormat(row)),
                    guards.targets(),
                    guards.keys(),
                    guards.versions()))
        .defaultIfEmpty(List.of());
  }

  private static Integer[] targetsOf(List<RowWrite> writes) {
    return writes.stream()
        .map(write -> write.mirror().id())
        .distinct()
        .sorted()
        .toArray(Integer[]::new);
  }

  static Guard readKnownFormat(Readable row) {
    int format = Sql.integer(row, "format");
    if (format > OwnTables.FORMAT) {
      throw OwnTables.newerFormat("A guard in cdcsink.guards is", format);
    }
    return read(row);
  }

  private static Guard read(Readable row) {
    Long micros = row.get("source_micros", Long.class);
    try {
      return new Guard(
          Version.decode(Sql.text(row, "version")),
          micros == null ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS),
          Sql.flag(row, "deleted"));
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          "A version in schema cdcsink is damaged. Restore it, or delete that guard.", e);
    }
  }
}
