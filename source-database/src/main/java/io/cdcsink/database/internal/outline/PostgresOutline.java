package io.cdcsink.database.internal.outline;

import io.cdcsink.database.internal.postgres.PostgresAddress;
import io.cdcsink.database.internal.server.Sql;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Set;

/** Reads an {@link Outline} from PostgreSQL. A partition counts as part of its table. */
final class PostgresOutline {
  private static final String OWN_TABLES =
      """
      WITH own AS (
        SELECT c.*, nspname, nspname || '.' || relname AS full_name,
          format('%I.%I', nspname, relname) AS quoted,
          current_setting('server_version_num')::int >= 180000 AS logs_stored
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND NOT relispartition
          AND nspname NOT IN ('information_schema', 'cdcsink') AND nspname !~ '^pg_')
      """;

  private static final String TABLES =
      """
      SELECT full_name, nspname, relname,
        CASE
          WHEN EXISTS (SELECT FROM pg_depend
                       WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e')
            THEN 'it belongs to an extension.'
          WHEN relpersistence <> 'p' THEN format('it is unlogged. Run: ALTER TABLE %s SET LOGGED', quoted)
          WHEN k.indrelid IS NULL
            THEN format('it has no primary key. Run: ALTER TABLE %s ADD PRIMARY KEY (...)', quoted)
          WHEN NOT (relreplident = 'f' OR k.indisreplident OR (relreplident = 'd' AND k.indimmediate))
            THEN format('its log lacks its key. Run: ALTER TABLE %s REPLICA IDENTITY FULL', quoted)
          WHEN NOT (has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(t.oid, 'SELECT'))
            THEN format('the user may not read it. Run: GRANT USAGE ON SCHEMA %I TO %I; GRANT SELECT ON %s TO %2$I',
                        nspname, current_user, quoted)
          WHEN row_security_active(t.oid)
            THEN format('row-level security would hide rows. Run: ALTER ROLE %I BYPASSRLS', current_user)
          WHEN a.has_unlogged_key THEN 'a column of its key is generated, and the log lacks it.'
          WHEN a.has_twins THEN 'two of its columns differ only in letter case. Rename one.'
          WHEN nspname LIKE '%.%' THEN 'its schema has a dot in its name.'
        END,
        (relpersistence = 'p' AND (k.indrelid IS NOT NULL OR relreplident IN ('f', 'i')))::int
      FROM own t LEFT JOIN pg_index k ON k.indrelid = t.oid AND k.indisprimary,
        LATERAL (SELECT count(*) > count(DISTINCT lower(attname)) AS has_twins,
                   bool_or(attgenerated <> '' AND NOT logs_stored AND attnum = ANY (k.indkey))
                     AS has_unlogged_key
                 FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped) a
      """;

  private static final String COLUMNS =
      """
      SELECT full_name, attname, (typcategory = 'S')::int, (attnum = ANY (k.indkey))::int,
        (attgenerated = '' OR (attgenerated = 's' AND logs_stored))::int
      FROM own t JOIN pg_attribute ON attrelid = t.oid JOIN pg_type y ON y.oid = atttypid
        LEFT JOIN pg_index k ON k.indrelid = t.oid AND k.indisprimary
      WHERE attnum > 0 AND NOT attisdropped ORDER BY attnum
      """;

  private static final String REFERENCES =
      """
      SELECT child.full_name, conname, parent.full_name,
        (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = pair.own),
        (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = pair.other)
      FROM pg_constraint JOIN own child ON child.oid = conrelid JOIN own parent ON parent.oid = confrelid,
        unnest(conkey, confkey) WITH ORDINALITY pair (own, other, place)
      WHERE contype = 'f' ORDER BY conname, place
      """;

  private PostgresOutline() {}

  static Outline read(PostgresAddress address) throws SQLException {
    try (var sql = new Sql(address::open, Types.OTHER)) {
      return new Outline(
          address.database(),
          sql.texts("SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()")
              .get(0),
          "public",
          Set.copyOf(sql.texts("SELECT nspname FROM pg_namespace")),
          Set.copyOf(
              sql.texts(
                  "SELECT slot_name FROM pg_replication_slots UNION SELECT pubname FROM pg_publication")),
          OutlineRows.tables(
              sql.rows(OWN_TABLES + TABLES),
              sql.rows(OWN_TABLES + COLUMNS),
              sql.rows(OWN_TABLES + REFERENCES)));
    }
  }
}
