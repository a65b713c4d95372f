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
import io.cdcsink.postgres.internal.state.SourceTables;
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
        INSERT INTO cdcsink.guards AS g (target, key, version, source_micros, deleted_at, format, spelling, source, log)
        SELECT target, key, version, micros, CASE WHEN deleted THEN now() END, %d, spelling,
          nullif(source, 0), nullif(log, 0)
        FROM (SELECT unnest($4) AS target, unnest($5) AS key, unnest($6) AS version,
          unnest($7) AS micros, unnest($8) AS deleted, unnest($9) AS spelling,
          unnest($10) AS source, unnest($11) AS log) i
        WHERE %s ORDER BY target, key COLLATE "C"
        %s RETURNING g.xmax = 0 AS created)
      SELECT counts.*, floors.*, true AS deleted
      FROM (SELECT count(*)::int AS advanced, (count(*) FILTER (WHERE created))::int AS created,
          %s AS definitions, %s AS staged FROM advanced) counts
        LEFT JOIN (%s) floors ON id = ANY ($3)
      """;

  /**
   * Another database's log can take only a key that a truncate has given up. A row's move between
   * two tables can give its delete and its insert one version, and the insert then wins.
   */
  private static final String ON_CONFLICT =
      """
      ON CONFLICT (target, key) DO UPDATE SET
        version = excluded.version,
        deleted_at = excluded.deleted_at,
        spelling = excluded.spelling,
        source = excluded.source, log = excluded.log, truncated = NULL,
        source_micros = CASE g.version WHEN excluded.version THEN g.source_micros ELSE excluded.source_micros END
      WHERE g.format <= %d AND CASE
        WHEN g.log IS DISTINCT FROM excluded.log THEN g.truncated
        WHEN g.version = excluded.version THEN excluded.deleted_at IS NULL OR g.source IS NOT DISTINCT FROM excluded.source
        ELSE g.version < excluded.version AND %s END
      """
          .formatted(OwnTables.FORMAT, Guards.comparable("g.version", "excluded.version"));

  /** LIMIT keeps this to a look-up per key, whatever the planner believes of the table's size. */
  private static final String REFUSING =
      """
      SELECT n::int, g.version, g.source_micros, g.deleted_at IS NOT NULL AS deleted, g.format::int,
        coalesce(g.source, 0) AS source, coalesce(g.log, 0) AS log,
        (SELECT coalesce(shared[g.source], sources[1], 'another table') FROM cdcsink.targets WHERE id = g.target) AS writer
      FROM unnest($1, $2, $3, $4) WITH ORDINALITY i (target, key, version, source, n),
        LATERAL (SELECT * FROM cdcsink.guards WHERE target = i.target AND key = i.key LIMIT 1) g
      WHERE g.version <> i.version OR g.format > %d OR coalesce(g.source, 0) <> coalesce(i.source, 0)
      """
          .formatted(OwnTables.FORMAT);

  private final Map<Target, Optional<Guards.Floor>> floors = new HashMap<>();
  private final Map<RowWrite, Guard> refused = new HashMap<>();
  private final List<RowWrite> writes = new ArrayList<>();
  private final List<Parameter> arrays;

  /** Whether any write is not of its target's first table. If none is, no numbers are sent. */
  private final boolean numbered;

  private record FloorId(int target, int source) {}

  /** A row of the statement's result. There is a row for each floor, and at least one. */
  record Result(
      int advanced, int created, List<String> definitions, Map<FloorId, Guards.Floor> floor) {
    static Result read(Readable row) {
      Integer id = row.get("id", Integer.class);
      return new Result(
          Sql.integer(row, "advanced"),
          Sql.integer(row, "created"),
          Sql.texts(row, "definitions"),
          id == null
              ? Map.of()
              : Map.of(new FloorId(id, Sql.integer(row, "number")), Guards.Floor.read(row)));
    }
  }

  GuardStatement(List<RowWrite> all) {
    var targets = new ArrayLiteral(PostgresqlObjectId.INT4_ARRAY, all.size());
    var keys = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    var versions = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    var times = new ArrayLiteral(PostgresqlObjectId.INT8_ARRAY, all.size());
    var deleted = new ArrayLiteral(PostgresqlObjectId.BOOL_ARRAY, all.size());
    var spellings = new ArrayLiteral(PostgresqlObjectId.TEXT_ARRAY, all.size());
    numbered = all.stream().anyMatch(write -> !write.target().number().isFirst());
    var sources = new ArrayLiteral(PostgresqlObjectId.INT4_ARRAY, numbered ? all.size() : 0);
    var logs = new ArrayLiteral(PostgresqlObjectId.INT4_ARRAY, numbered ? all.size() : 0);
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
      if (numbered) {
        sources.add(write.target().number().table());
        logs.add(write.target().number().log());
      }
    }
    arrays =
        Stream.of(targets, keys, versions, times, deleted, spellings, sources, logs)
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
            staged.store(parameters),
            numbered ? Guards.ALL_FLOORS : Guards.FIRST_FLOORS);
    return session.query(sql, Result::read, parameters.toArray());
  }

  /** Whether the floors were the ones assumed. Each target remembers its own for the next try. */
  boolean confirmFloors(List<Result> results) {
    Map<FloorId, Guards.Floor> read = new HashMap<>();
    results.forEach(result -> read.putAll(result.floor));
    boolean same = true;
    for (var assumed : floors.entrySet()) {
      Target target = assumed.getKey();
      var floor = Optional.ofNullable(read.get(new FloorId(target.id(), target.number().table())));
      target.rememberFloor(floor);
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
        .query(REFUSING, this::refusal, arrays.get(0), arrays.get(1), arrays.get(2), arrays.get(6))
        .doOnNext(found -> found.forEach(one -> refused.put(one.getKey(), one.getValue())))
        .then();
  }

  private Map.Entry<RowWrite, Guard> refusal(Readable row) {
    RowWrite write = writes.get(Sql.integer(row, "n") - 1);
    Guard guard = Guards.readKnownFormat(row);
    Target target = write.target();
    if (Sql.integer(row, "log") != target.number().log()) {
      throw SourceTables.claimedTwice(
          Sql.text(row, "writer"),
          Sql.integer(row, "source"),
          write.change().table(),
          target.number(),
          target.table().name(),
          target.id());
    }
    return Map.entry(write, guard);
  }
}
