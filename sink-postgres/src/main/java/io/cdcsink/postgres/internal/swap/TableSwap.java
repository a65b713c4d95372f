package io.cdcsink.postgres.internal.swap;

import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.r2dbc.spi.R2dbcException;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives one table another's name, and whatever depends on that table. PostgreSQL ties views, keys
 * and grants to a table and not to its name, so their definitions are read before the rename and
 * applied after it. Names are as SQL spells them.
 */
record TableSwap(Session session, String old, String next) {

  private static final String TABLES =
      """
      WITH o AS (SELECT * FROM pg_class WHERE oid = $1::text::regclass),
        n AS (SELECT * FROM pg_class WHERE oid = $2::text::regclass),
        views AS (SELECT DISTINCT v.oid, v.reloptions FROM o, pg_depend d
          JOIN pg_rewrite r ON r.oid = d.objid JOIN pg_class v ON v.oid = r.ev_class
          WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = o.oid AND v.relkind = 'v'),
        keys AS (SELECT k.*, CASE WHEN k.conrelid IN (o.oid, n.oid) THEN $1 ELSE k.conrelid::regclass::text END AS owner,
            replace(pg_get_constraintdef(k.oid), ' NOT VALID', '') AS definition
          FROM o, n, pg_constraint k WHERE contype = 'f' AND conparentid = 0 AND o.oid IN (conrelid, confrelid)),
        missing_keys AS (SELECT keys.* FROM keys, o, n WHERE (conrelid <> o.oid OR NOT EXISTS (
          SELECT FROM pg_constraint own WHERE own.conrelid = n.oid
            AND (own.conname = keys.conname OR pg_get_constraintdef(own.oid) = keys.definition))))
      """;

  private static final String UNMOVABLE =
      """
      SELECT DISTINCT pg_describe_object(classid, objid, 0) AS text FROM pg_depend, pg_class c
      WHERE c.oid = $1::text::regclass AND (
        (refobjid = c.oid AND refclassid = 'pg_class'::regclass AND (
          classid IN ('pg_proc'::regclass, 'pg_publication_rel'::regclass)
          OR (classid = 'pg_policy'::regclass AND objid NOT IN (SELECT oid FROM pg_policy WHERE polrelid = c.oid))
          OR (classid = 'pg_rewrite'::regclass AND objid NOT IN (
            SELECT r.oid FROM pg_rewrite r JOIN pg_class v ON v.oid = ev_class WHERE relkind = 'v' AND rulename = '_RETURN'))))
        OR (refobjid = c.reltype AND refclassid = 'pg_type'::regclass AND deptype = 'n'))
      UNION SELECT 'its parent table ' || inhparent::regclass FROM pg_inherits WHERE inhrelid = $1::text::regclass
      """;

  /** Views first, as their readers lock them, or a reader could lose a deadlock. */
  private static final String LOCKS =
      """
      SELECT text FROM (SELECT 1 AS step, 'LOCK TABLE ' || oid::regclass AS text FROM views
        UNION ALL SELECT 2, format('LOCK TABLE %s, %s', $1, $2)) s ORDER BY step
      """;

  private static final String KEPT_NAME =
      """
      SELECT format('%I.%I', nspname, name) AS text FROM o JOIN pg_namespace s ON s.oid = relnamespace,
        generate_series(1, 1000) i,
        concat(CASE WHEN octet_length(relname) < 56 THEN relname ELSE left(relname, 13) END, '_old', nullif(i, 1)) name
      WHERE to_regclass(format('%I.%I', nspname, name)) IS NULL ORDER BY i LIMIT 1
      """;

  /**
   * The old table loses its foreign keys, which would hold up deletes in the tables it refers to.
   */
  private static final String STATEMENTS =
      """
      SELECT text FROM (
        SELECT 1 AS step, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS text FROM keys
        UNION ALL SELECT 2, format('ALTER TABLE %s RENAME TO %I', $1, (parse_ident($3))[2])
        UNION ALL SELECT 3, format('ALTER TABLE %s SET SCHEMA %s', $2, o.relnamespace::regnamespace) FROM o, n
          WHERE o.relnamespace <> n.relnamespace
        UNION ALL SELECT 4, format('ALTER TABLE %s.%I RENAME TO %I', o.relnamespace::regnamespace, n.relname, o.relname) FROM o, n
        UNION ALL SELECT 5, format('ALTER TABLE %s OWNER TO %s', $1, o.relowner::regrole) FROM o, n WHERE o.relowner <> n.relowner
        UNION ALL SELECT 6, format('CREATE OR REPLACE VIEW %s %s AS %s', oid::regclass,
          'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid)) FROM views
        UNION ALL SELECT 7, format('ALTER TABLE %s ADD CONSTRAINT %I %s %s', owner, conname, definition,
          (SELECT 'NOT VALID' FROM pg_class WHERE oid = conrelid AND relkind = 'r')) FROM missing_keys
        UNION ALL SELECT 8, format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, $1,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
          FROM (SELECT '' AS columns, relacl AS acl FROM o
            UNION ALL SELECT format('(%I)', attname), attacl FROM o, n, pg_attribute WHERE attrelid = o.oid AND NOT attisdropped
              AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = n.oid)) a, aclexplode(acl)
        UNION ALL SELECT 9, pg_get_triggerdef(t.oid) || CASE tgenabled WHEN 'D' THEN format('; ALTER TABLE %s DISABLE TRIGGER %I', $1, tgname) ELSE '' END
          FROM o, n, pg_trigger t WHERE tgrelid = o.oid AND NOT tgisinternal
          AND tgname NOT IN (SELECT tgname FROM pg_trigger WHERE tgrelid = n.oid)
        UNION ALL SELECT 10, format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', $1) FROM o WHERE relrowsecurity
        UNION ALL SELECT 10, format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', $1) FROM o WHERE relforcerowsecurity
        UNION ALL SELECT 11, format('CREATE POLICY %I ON %s AS %s FOR %s TO %s %s %s', policyname, $1, permissive, cmd,
            (SELECT string_agg(quote_ident(role), ', ') FROM unnest(roles) role), 'USING (' || qual || ')', 'WITH CHECK (' || with_check || ')')
          FROM o, n, pg_policies WHERE format('%I.%I', schemaname, tablename)::regclass = o.oid
          AND policyname NOT IN (SELECT polname FROM pg_policy WHERE polrelid = n.oid)
        UNION ALL SELECT 12, format('ALTER SEQUENCE %s OWNED BY %s.%I', s.oid::regclass, $1, attname)
          FROM o, n, pg_depend d JOIN pg_class s ON s.oid = d.objid JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
          WHERE d.classid = 'pg_class'::regclass AND refobjid = o.oid AND s.relkind = 'S' AND deptype = 'a'
            AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = n.oid)
      ) s ORDER BY step
      """;

  private static final String VALIDATIONS =
      "SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', owner, conname) AS text FROM missing_keys WHERE convalidated";

  static Mono<Void> requireMovableDependents(Session session, String table) {
    return session
        .query(UNMOVABLE, row -> Sql.text(row, "text"), table)
        .filter(found -> !found.isEmpty())
        .flatMap(
            found ->
                Mono.error(
                    new SetupException(
                        ("These would stay with the old table %s after a swap: %s. Drop them and create them again after the rebuild,"
                                + " or fill the table in place: cdcsink backfill PIPELINE.yaml")
                            .formatted(table, String.join("; ", found)))));
  }

  static Mono<Void> createLike(Session session, String old, String next) {
    return session
        .refuseIfAny(
            () ->
                new SetupException(
                    "Table %s has partitions or child tables. Create %s with the ones that it should have, and run the rebuild again."
                        .formatted(old, next)),
            "SELECT FROM pg_class WHERE oid = $1::text::regclass AND (relkind = 'p' OR relhassubclass)",
            old)
        .then(session.execute("CREATE TABLE %s (LIKE %s INCLUDING ALL)".formatted(next, old)));
  }

  Mono<Void> lock() {
    return texts(LOCKS, old, next).concatMap(session::execute).then();
  }

  /** Gives the old table's new name, and adds the statements that validate the foreign keys. */
  Mono<String> run(List<String> validations) {
    return requireMovableDependents(session, old)
        .thenMany(texts(VALIDATIONS, old, next))
        .doOnNext(validations::add)
        .then(texts(KEPT_NAME, old, next).single())
        .delayUntil(kept -> texts(STATEMENTS, old, next, kept).concatMap(this::apply));
  }

  private Mono<Void> apply(String statement) {
    return session
        .execute(statement)
        .onErrorMap(
            error ->
                error instanceof R2dbcException failure
                    && String.valueOf(failure.getSqlState()).matches("(42|0A|2B|23).*"),
            error ->
                new SetupException(
                    "%s cannot take the place of %s, and nothing was changed. This failed: %s. PostgreSQL says: %s"
                        .formatted(next, old, statement.strip(), error.getMessage())));
  }

  private Flux<String> texts(String query, Object... parameters) {
    return session
        .query(TABLES + query, row -> Sql.text(row, "text"), parameters)
        .flatMapIterable(all -> all);
  }
}
