package io.cdcsink.postgres.internal.state;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import io.cdcsink.postgres.internal.Database;
import io.cdcsink.postgres.internal.OwnSchema;
import io.cdcsink.postgres.internal.Session;
import io.cdcsink.postgres.internal.Sql;
import io.cdcsink.postgres.internal.SqlFailures;
import io.cdcsink.postgres.internal.catalog.RowKey;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The tables in schema cdcsink. They are created only if missing, which needs more permissions. */
public final class OwnTables {
  /**
   * The number of the stored form of guards and processed ids, and of a target with a plain key.
   */
  public static final int FORMAT = 1;

  /** That of a target whose guards' keys the server spells, which release 0.1.0 must not write. */
  public static final int CANONICAL_KEYS_FORMAT = 2;

  /** That of a target which several source tables share. */
  static final int SHARED_FORMAT = 3;

  // The first halves of our advisory locks' keys, which spell "cdcs", "cdct" and "cdcu".
  public static final int HANDLER_LOCKS = 0x63646375;
  static final int TARGET_LOCKS = 0x63646374;
  public static final String DDL_LOCK = "SELECT pg_advisory_xact_lock(" + 0x63646373 + ", 0);";

  private static final String GUARDS =
      """
      CREATE TABLE cdcsink.targets (
        id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name text NOT NULL UNIQUE,
        format smallint NOT NULL DEFAULT 1,
        sources text[] NOT NULL DEFAULT '{}',
        key_columns text[] NOT NULL DEFAULT '{}',
        retention interval,
        truncated_version text COLLATE "C",
        truncated_micros bigint);
      CREATE TABLE cdcsink.guards (
        source_micros bigint,
        deleted_at timestamptz,
        target integer NOT NULL,
        format smallint NOT NULL,
        key text COLLATE "C" NOT NULL,
        version text COLLATE "C" NOT NULL,
        PRIMARY KEY (target, key)) WITH (fillfactor = 90);
      CREATE INDEX ON cdcsink.guards (target, deleted_at) WHERE deleted_at IS NOT NULL;
      """;

  /** Added to the tables of release 0.1.0 too. In the order in which writers lock the tables. */
  private static final String LATER_COLUMNS =
      "ALTER TABLE cdcsink.targets ADD key_form text, ADD migrate_from text,"
          + " ADD carried jsonb NOT NULL DEFAULT '{}', ADD shared text[] NOT NULL DEFAULT '{}',"
          + " ADD floors jsonb NOT NULL DEFAULT '{}'; ALTER TABLE cdcsink.guards ADD spelling text,"
          + " ADD source integer, ADD log integer, ADD truncated boolean;";

  private static final String HAS_LATER_COLUMNS =
      "SELECT FROM pg_attribute WHERE attrelid = 'cdcsink.targets'::regclass AND attname = 'shared'";

  private static final String MARKS =
      "CREATE TABLE IF NOT EXISTS cdcsink.marks (name text COLLATE \"C\" PRIMARY KEY, mark text NOT NULL);";

  private static final String PROCESSED =
      """
      CREATE TABLE cdcsink.handlers (
        id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name text NOT NULL UNIQUE,
        format smallint NOT NULL);
      CREATE TABLE cdcsink.processed (
        processed_at timestamptz NOT NULL DEFAULT now(),
        handler integer NOT NULL,
        change uuid NOT NULL,
        PRIMARY KEY (handler, change));
      CREATE INDEX ON cdcsink.processed (handler, processed_at);
      """;

  /** Not to_regclass, whose cache may not know yet of a creator that we waited for. */
  private static final String EXISTS =
      "SELECT FROM pg_tables WHERE schemaname || '.' || tablename = $1";

  /** A target's number stands for its floor, and for how its guards' keys are spelled. */
  private static final String NEWER_TARGET =
      "SELECT format::int FROM cdcsink.targets WHERE format > $1 LIMIT 1";

  private OwnTables() {}

  /** The format number of a target with this key. */
  public static int formatOf(RowKey key) {
    return key.isPlain() ? FORMAT : CANONICAL_KEYS_FORMAT;
  }

  /** What would keep {@link #prepareGuards} from succeeding. This changes nothing. */
  public static Flux<Finding> checkGuards(Database database) {
    return OwnSchema.check(database, "cdcsink.guards", "cdcsink.targets", "cdcsink.marks");
  }

  public static Mono<Void> prepareGuards(Session session) {
    return prepare(session, GUARDS, "cdcsink.guards", "cdcsink.targets")
        .then(session.query(NEWER_TARGET, row -> Sql.integer(row, "format"), SHARED_FORMAT))
        .filter(newer -> !newer.isEmpty())
        .flatMap(newer -> Mono.error(newerFormat("A target in cdcsink.targets is", newer.get(0))))
        .then(
            session
                .transaction(DDL_LOCK, () -> addLaterColumns(session))
                .onErrorResume(
                    OwnTables::isDenied,
                    e -> failWithOwnersSql(session, LATER_COLUMNS + " " + MARKS)))
        .then(prepareMarks(session));
  }

  private static Mono<Void> addLaterColumns(Session session) {
    return session
        .count(HAS_LATER_COLUMNS)
        .flatMap(found -> found > 0 ? Mono.empty() : session.execute(LATER_COLUMNS));
  }

  public static Mono<Void> prepareProcessed(Session session) {
    return prepare(session, PROCESSED, "cdcsink.processed", "cdcsink.handlers")
        .then(prepareMarks(session));
  }

  private static Mono<Void> prepareMarks(Session session) {
    return prepare(session, MARKS, "cdcsink.marks")
        .onErrorResume(OwnTables::isDenied, e -> failWithOwnersSql(session, MARKS));
  }

  private static boolean isDenied(Throwable error) {
    return SqlFailures.hasState(error, "42501");
  }

  private static Mono<Void> failWithOwnersSql(Session session, String statements) {
    return session
        .query("SELECT quote_ident(current_user) AS name", row -> Sql.text(row, "name"))
        .map(
            user ->
                ("Schema cdcsink needs additions that only its owner can make. Run this as the owner: %s"
                        + " GRANT SELECT, INSERT, UPDATE, DELETE ON cdcsink.marks TO %s; Then start again.")
                    .formatted(statements, user.get(0)))
        .flatMap(advice -> Mono.error(new SetupException(advice)));
  }

  public static SetupException newerFormat(String what, int format) {
    return new SetupException(
        "%s in format %d, which is newer than this cdcsink reads. Upgrade cdcsink."
            .formatted(what, format));
  }

  private static Mono<Void> prepare(Session session, String ddl, String... tables) {
    Mono<Void> writable = OwnSchema.requireWritable(session);
    Mono<Void> created =
        session
            .count(EXISTS, tables[0])
            .flatMap(
                found -> found > 0 ? Mono.empty() : session.execute(Sql.CREATE_OWN_SCHEMA + ddl));
    Mono<Void> permitted = OwnSchema.requirePermissions(session, tables);
    return session.transaction(DDL_LOCK, () -> writable.then(created).then(permitted));
  }
}
