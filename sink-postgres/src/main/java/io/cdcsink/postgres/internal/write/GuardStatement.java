package io.cdcsink.postgres.internal.write;

import io.cdcsink.postgres.internal.ArrayLiteral;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.catalog.Definitions;
import io.cdcsink.postgres.internal.row.RowWrite;
import io.cdcsink.postgres.internal.row.StagedArrays;
import io.cdcsink.postgres.internal.row.Target;
import io.cdcsink.postgres.internal.state.Guards;
import io.cdcsink.postgres.internal.state.OwnTables;
import io.cdcsink.sink.Guard;
import io.r2dbc.postgresql.codec.PostgresqlObjectId;
import io.r2dbc.spi.Parameter;
import io.r2dbc.spi.Readable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * A transaction's first statement. It moves each key's guard to its write, and checks the table
 * definitions and floors that the writes were encoded by.
 */
final class GuardStatement {
  /**
   * Locks each guard until the commit, even one that refuses, so a key has one writer at a time.
   * All writers lock in the same order, and so cannot deadlock here.
   */
  private static final String ADVANCE =
      """
      WITH advanced AS (
        INSERT INTO cdcsink.guards AS g (target, key, version, source_micros, deleted_at, format, spelling)
        SELECT target, key, version, micros, CASE WHEN deleted THEN now() END, %d, spelling
        FROM (SELECT unnest($4) AS target, unnest($5) AS key, unnest($6) AS version,
          unnest($7) AS micros, unnest($8) AS deleted, unnest($9) AS spelling) i
        WHERE %s ORDER BY target, key COLLATE "C"
        %s RETURNING g.xmax = 0 AS created)
      SELECT counts.*, id, coalesce(sources[1], '') AS source,
        truncated_version AS version, truncated_micros AS source_micros, true AS deleted
      FROM (SELECT count(*)::int AS advanced, (count(*) FILTER (WHERE created))::int AS created,
          %s AS definitions, %s AS staged FROM advanced) counts
        LEFT JOIN cdcsink.targets ON id = ANY ($3) AND truncated_version IS NOT NULL
      """;

  private static final String ON_CONFLICT =
      """
      ON CONFLICT (target, key) DO UPDATE SET
        version = excluded.version,
        deleted_at = excluded.deleted_at,
        spelling = excluded.spelling,
        source_micros = CASE g.version WHEN excluded.version THEN g.source_micros ELSE excluded.source_micros END
      WHERE g.format <= %d AND g.version <= excluded.version AND %s
      """
          .formatted(OwnTables.FORMAT, Guards.comparable("g.version", "excluded.version"));

  /** LIMIT keeps this to a look-up per key, whatever the planner believes of the table's size. */
  private static final String REFUSING =
      """
      SELECT n::int, g.version, g.source_micros, g.deleted_at IS NOT NULL AS deleted, g.format::int
      FROM unnest($1, $2, $3) WITH ORDINALITY i (target, key, version, n),
        LATERAL (SELECT * FROM cdcsink.guards WHERE target = i.target AND key = i.key LIMIT 1) g
      WHERE g.version <> i.version OR g.format > %d
      """
          .formatted(OwnTables.FORMAT);

  private final Map<Target, Optional<Guards.Floor>> floors = new HashMap<>();
  private final Map<RowWrite, Guard> refused = new HashMap<>();
  private final List<RowWrite> writes = new ArrayList<>();
  private final List<Parameter> arrays;

  /** A row of the statement's result. There is a row for each floor, and at least one. */
  record Result(
      int advanced, int created, List<String> definitions, Map<Integer, Guards.Floor> floor) {
    static Result read(Readable row) {
      Integer id = row.get("id", Integer.class);
      return new Result(
          Sql.integer(row, "advanced"),
          Sql.integer(row, "created"),
          Sql.texts(row, "definitions"),
          id == null ? Map.of() : Map.of(id, Guards.Floor.read(row)));
    }
  }

  GuardStatement(List<RowWrite> all) {
    var targets = new ArrayLiteral(PostgresqlObjectId.INT4_ARRAY, all.size());
    var keys = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    var versions = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    var times = new ArrayLiteral(PostgresqlObjectId.INT8_ARRAY, all.size());
    var deleted = new ArrayLiteral(PostgresqlObjectId.BOOL_ARRAY, all.size());
    var spellings = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    for (RowWrite write : all) {
      Optional<Guards.Floor> floor = floors.computeIfAbsent(write.target(), Target::floor);
      if (floor.isPresent() && floor.get().refuses(write.change())) {
        refused.put(write, floor.get().guard());
        continue;
      }
      writes.add(write);
      targets.add(write.target().id());
      keys.add(write.guardKey());
      versions.add(write.version());
      times.add(write.sourceMicros());
      deleted.add(write.deletes() ? "t" : "f");
      spellings.add(write.spelling());
    }
    arrays =
        Stream.of(targets, keys, versions, times, deleted, spellings)
            .map(ArrayLiteral::toParameter)
            .toList();
  }

  /** The writes that no floor refuses. */
  List<RowWrite> writes() {
    return writes;
  }

  /** The writes that are refused, each with its guard or floor. Complete after {@link #check}. */
  Map<RowWrite, Guard> refused() {
    return refused;
  }

  Integer[] targetIds() {
    return floors.keySet().stream().map(Target::id).distinct().sorted().toArray(Integer[]::new);
  }

  /** With {@code newKeys}, a key that has a guard already is a unique violation. */
  Mono<List<Result>> advance(
      Session session, Definitions definitions, boolean newKeys, StagedArrays staged) {
    List<Object> parameters = new ArrayList<>(definitions.parameters());
    parameters.add(targetIds());
    parameters.addAll(arrays);
    String sql =
        ADVANCE.formatted(
            OwnTables.FORMAT,
            Session.IN_TRANSACTION,
            newKeys ? "" : ON_CONFLICT,
            Definitions.CURRENT,
            staged.store(parameters));
    return session.query(sql, Result::read, parameters.toArray());
  }

  /** Whether the floors were the ones assumed. Each target remembers its own for the next try. */
  boolean confirmFloors(List<Result> results) {
    Map<Integer, Guards.Floor> read = new HashMap<>();
    results.forEach(result -> read.putAll(result.floor));
    boolean same = true;
    for (var assumed : floors.entrySet()) {
      var floor = Optional.ofNullable(read.get(assumed.getKey().id()));
      assumed.getKey().rememberFloor(floor);
      same &= floor.equals(assumed.getValue());
    }
    return same;
  }

  /**
   * Reads the guards that refused their writes, if the count shows any. This takes a statement of
   * its own: the first statement's snapshot is older than the commits that it waited for.
   */
  Mono<Void> check(Session session, Result result) {
    if (result.advanced == writes.size()) {
      return Mono.empty();
    }
    return session
        .query(
            REFUSING,
            row -> Map.entry(writes.get(Sql.integer(row, "n") - 1), Guards.readKnownFormat(row)),
            arrays.subList(0, 3).toArray())
        .doOnNext(found -> found.forEach(one -> refused.put(one.getKey(), one.getValue())))
        .then();
  }
}
