package io.cdcsink.postgres.internal.catalog;

import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.Readable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Describes targets. Each batch checks by fingerprints that its descriptions still hold, so a table
 * can be altered while we run. Thread-safe.
 */
public final class Catalog {

  /** A catalog row gets a new xmin whenever it is changed. */
  static final String FINGERPRINTS =
      """
      SELECT wanted, c.oid::regclass::text AS name, concat_ws(':', c.oid, c.xmin,
        (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = c.oid),
        (SELECT sum(xmin::text::bigint) FROM pg_index WHERE indrelid = c.oid),
        (SELECT sum(xmin::text::bigint) FROM pg_constraint WHERE conrelid = c.oid)) AS fingerprint
      FROM unnest($1::text[]) wanted,
        LATERAL (SELECT oid, xmin FROM pg_class
          WHERE oid = coalesce(to_regclass(wanted), to_regclass(CASE WHEN $2 THEN lower(wanted) END)) LIMIT 1) c
      """;

  private static final String TABLE =
      """
      SELECT %s AS name,
        c.relkind IN ('r', 'p') AND c.relnamespace::regnamespace::text NOT IN ('pg_catalog', 'cdcsink')
          AS usable,
        ARRAY(SELECT %s FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f') AS parents
      FROM pg_class c WHERE c.oid = $1::text::regclass
      """
          .formatted(nameOf("c.oid"), nameOf("confrelid"));

  /** Steps down through each column's domains and arrays. */
  private static final String COLUMNS =
      """
      WITH RECURSIVE step (attnum, depth, type, modifier, base, is_array, required) AS (
        SELECT attnum, 0, atttypid, atttypmod, atttypid, false, attnotnull FROM pg_attribute
        WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, depth + 1,
          CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
          CASE typtype WHEN 'd' THEN typtypmod ELSE modifier END,
          CASE WHEN typtype = 'd' AND NOT is_array THEN typbasetype ELSE base END,
          is_array OR typtype <> 'd', required OR (typnotnull AND NOT is_array)
        FROM step JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR (typcategory = 'A' AND typelem <> 0))
      SELECT (row_number() OVER (ORDER BY attnum))::int - 1 AS index, attname::text AS name,
        format_type(base, -1) AS base, typname::text AS scalar, format_type(type, modifier) AS spelling,
        is_array, required, typdelim::text AS delimiter, attgenerated <> '' AS generated, attidentity = 'a' AS fixed
      FROM (SELECT DISTINCT ON (attnum) * FROM step ORDER BY attnum, depth DESC) last
        JOIN pg_attribute USING (attnum) JOIN pg_type t ON t.oid = type
      WHERE attrelid = $1::text::regclass ORDER BY attnum
      """;

  private static final String KEYS =
      """
      SELECT indisprimary, indimmediate, %s AS columns, collations, case_blind
      FROM pg_index, LATERAL (
        SELECT
          array_agg(coalesce(collnamespace::regnamespace::text || '.' || quote_ident(collname), '') ORDER BY place)
            AS collations,
          array_agg(CASE WHEN NOT collisdeterministic THEN concat(id, ' ', pg_collation_actual_version(id)) ELSE '' END
            ORDER BY place) AS case_blind
        FROM unnest(indcollation::oid[]) WITH ORDINALITY u (id, place) LEFT JOIN pg_collation ON oid = id) c
      WHERE indrelid = $1::text::regclass AND indisunique AND indisvalid
        AND indpred IS NULL AND indexprs IS NULL
      ORDER BY indisprimary DESC, indexrelid
      """
          .formatted(columnsOf("indrelid", "(indkey::int2[])[0:indnkeyatts - 1]"));

  private final Cache<String, TargetTable> known = new Cache<>();
  private final boolean triesLowerCase;

  private record Match(String wanted, String name, String fingerprint) {}

  /** {@code triesLowerCase} takes clients for a missing CLIENTS, as DDL without quotes names it. */
  public Catalog(boolean triesLowerCase) {
    this.triesLowerCase = triesLowerCase;
  }

  /** SQL for a table's name with its schema. */
  public static String nameOf(String oid) {
    return "(pg_identify_object('pg_class'::regclass, " + oid + ", 0)).identity";
  }

  /** SQL for the names of a table's columns, given an array of their numbers. */
  public static String columnsOf(String oid, String numbers) {
    return "ARRAY(SELECT attname::text FROM unnest(%s) WITH ORDINALITY u (number, place) JOIN pg_attribute ON attrelid = %s AND attnum = number ORDER BY place)"
        .formatted(numbers, oid);
  }

  /** The tables that exist, each under the name that it was asked for by. */
  public Mono<Map<String, TargetTable>> find(Session session, Collection<String> names) {
    return session
        .query(
            FINGERPRINTS,
            row ->
                new Match(
                    Sql.text(row, "wanted"), Sql.text(row, "name"), Sql.text(row, "fingerprint")),
            names.toArray(String[]::new),
            triesLowerCase)
        .flatMapIterable(found -> found)
        .concatMap(found -> current(session, found).map(table -> Map.entry(found.wanted, table)))
        .collectMap(Map.Entry::getKey, Map.Entry::getValue);
  }

  /** The last description that was read, which may no longer hold. */
  public @Nullable TargetTable remembered(String name) {
    return known.get(name);
  }

  public Definitions definitions(Map<String, TargetTable> tables) {
    return new Definitions(tables, triesLowerCase);
  }

  /** Empty if there is no such table. */
  public Mono<TargetTable> find(Session session, String name) {
    return find(session, List.of(name)).mapNotNull(found -> found.get(name));
  }

  private Mono<TargetTable> current(Session session, Match found) {
    TargetTable table = known.get(found.wanted);
    if (table != null && table.fingerprint().equals(found.fingerprint)) {
      return Mono.just(table);
    }

    return describe(session, found.name, found.fingerprint)
        .doOnNext(fresh -> known.put(found.wanted, fresh));
  }

  private record TableInfo(String name, boolean usable, List<String> parents) {
    static TableInfo read(Readable row) {
      return new TableInfo(
          Sql.text(row, "name"), Sql.flag(row, "usable"), Sql.texts(row, "parents"));
    }
  }

  private static Mono<TargetTable> describe(Session session, String name, String fingerprint) {
    return Mono.zip(
            session.query(TABLE, TableInfo::read, name),
            session.query(COLUMNS, Column::read, name),
            session.query(KEYS, UniqueKey::read, name))
        .map(
            parts -> {
              TableInfo info = parts.getT1().get(0);
              if (!info.usable) {
                throw new SetupException(
                    "%s is not an ordinary table of yours. Give the sink another target."
                        .formatted(info.name));
              }
              return TargetTable.of(
                  info.name, fingerprint, parts.getT2(), parts.getT3(), info.parents);
            });
  }
}
