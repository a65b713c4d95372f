package io.cdcsink.postgres.internal.state;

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
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The guards in cdcsink.guards, and each source table's floor: the version of its last truncate.
 */
public final class Guards {
  /** SQL for the floor of each target's first source table. */
  public static final String FIRST_FLOORS =
      """
      SELECT id, name, 0 AS number, coalesce(sources[1], '') AS source, truncated_version AS version,
        truncated_micros AS source_micros FROM cdcsink.targets WHERE truncated_version IS NOT NULL
      """;

  /** SQL for those and the floors of the tables that share a target, by {@link SourceNumber}. */
  public static final String ALL_FLOORS =
      FIRST_FLOORS
          + """
          UNION ALL SELECT id, name, key::int, '', value ->> 0, (value ->> 1)::bigint
          FROM cdcsink.targets, jsonb_each(floors)
          """;

  private static final String PURGE =
      """
      DELETE FROM cdcsink.guards WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM cdcsink.targets t, LATERAL (
          SELECT ctid FROM cdcsink.guards WHERE target = t.id AND deleted_at < now() - t.retention
          LIMIT 5000 FOR UPDATE SKIP LOCKED) old
        WHERE t.retention IS NOT NULL LIMIT 5000))
      """;

  /** A floor says nothing about another source table that has come to share the target since. */
  public record Floor(String source, Guard guard) {
    public static Floor read(Readable row) {
      return new Floor(Sql.text(row, "source"), Guards.read(row));
    }

    public boolean refuses(Change change) {
      return guard.refuses(change) && SourceTables.isSame(source, change.table());
    }
  }

  private Guards() {}

  /** {@link Version#isComparableTo} in SQL. */
  public static String comparable(String one, String other) {
    return "(split_part(%1$s, ':', 2) = split_part(%2$s, ':', 2) OR split_part(%1$s, ':', 1) <> split_part(%2$s, ':', 1))"
        .formatted(one, other);
  }

  /** The statement that keeps truncates of these targets out until the commit. */
  public static String holdFloors(Integer[] targets) {
    return "SELECT pg_advisory_xact_lock_shared("
        + OwnTables.TARGET_LOCKS
        + ", id) FROM unnest(ARRAY"
        + Arrays.toString(targets)
        + ") id;";
  }

  /** The statement that waits for a target's writers in every process, and keeps them out. */
  public static String lockTarget(int id) {
    return "SELECT pg_advisory_xact_lock(" + OwnTables.TARGET_LOCKS + ", " + id + ");";
  }

  public static Mono<Long> purge(Session session) {
    return session.count(PURGE);
  }

  public static @Nullable Long micros(@Nullable Instant time) {
    return time == null
        ? null
        : time.getEpochSecond() * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND);
  }

  public static Guard readKnownFormat(Readable row) {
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
