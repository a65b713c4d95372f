package io.cdcsink.postgres.internal;

import io.cdcsink.check.Finding;
import io.cdcsink.failure.SetupException;
import java.util.Optional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Checks of what a user may do in schema cdcsink. They change nothing. */
public final class OwnSchema {
  private static final String LACKING =
      """
      SELECT privilege || ' on ' || name AS lacking
      FROM unnest($1::text[]) name, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) privilege
      WHERE NOT has_table_privilege(to_regclass(name), privilege)
      """;

  private static final String CANNOT_CREATE =
      """
      SELECT CASE
        WHEN n.oid IS NULL THEN CASE WHEN NOT has_database_privilege(current_database(), 'CREATE')
          THEN format('CREATE SCHEMA cdcsink AUTHORIZATION %I', current_user) END
        WHEN NOT has_schema_privilege(n.oid, 'USAGE') OR (NOT has_schema_privilege(n.oid, 'CREATE')
            AND NOT $1::text[] <@ ARRAY(SELECT 'cdcsink.' || relname FROM pg_class WHERE relnamespace = n.oid))
          THEN format('GRANT USAGE, CREATE ON SCHEMA cdcsink TO %I', current_user) END AS cure
      FROM (SELECT) one LEFT JOIN pg_namespace n ON nspname = 'cdcsink'
      """;

  private OwnSchema() {}

  public static Mono<Void> requireWritable(Session session) {
    return session.refuseIfAny(
        () -> new SetupException("The database is read-only. Connect to the primary."),
        "SELECT WHERE current_setting('transaction_read_only')::boolean");
  }

  /** For those of the tables that exist. */
  public static Mono<Void> requirePermissions(Session session, String... tables) {

    return session
        .query(LACKING, row -> Sql.text(row, "lacking"), (Object) tables)
        .filter(lacking -> !lacking.isEmpty())
        .map(
            lacking ->
                "The sink's user lacks permissions. Grant it " + String.join(", ", lacking) + ".")
        .flatMap(message -> Mono.error(new SetupException(message)));
  }

  /** What would keep a run from creating and writing these tables. Fails if it cannot connect. */
  public static Flux<Finding> check(Database database, String... tables) {
    return database
        .use(session -> session.execute("SELECT"))
        .thenMany(Finding.ifRefused(database.use(OwnSchema::requireWritable)))
        .concatWith(Finding.ifRefused(database.use(session -> requireUsable(session, tables))));
  }

  private static Mono<Void> requireUsable(Session session, String... tables) {
    return session
        .query(
            CANNOT_CREATE,
            row -> Optional.ofNullable(row.get("cure", String.class)),
            (Object) tables)
        .flatMap(
            cure ->
                cure.get(0).isEmpty()
                    ? requirePermissions(session, tables)
                    : Mono.error(
                        new SetupException(
                            "The user may not create or use %s. Have the database's owner run: %s"
                                .formatted(tables[0], cure.get(0).get()))));
  }
}
