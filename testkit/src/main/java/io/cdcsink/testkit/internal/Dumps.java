package io.cdcsink.testkit.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Row;
import io.cdcsink.testkit.server.PostgresDatabase;
import io.cdcsink.testkit.server.RedisServer;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A server's contents, as text that can be read and loaded into another server. */
public final class Dumps {
  /** The server's binaries come without pg_dump. */
  private static final String DEFINITIONS =
      """
      SELECT c.oid::regclass::text AS name, concat_ws(E'\\n',
        format(E'CREATE TABLE %s (\\n  %s);', c.oid::regclass, concat_ws(E',\\n  ',
          (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
              'COLLATE ' || nullif(nullif(attcollation, 0), 'default'::regcollation)::regcollation,
              CASE WHEN attnotnull THEN 'NOT NULL' END,
              'DEFAULT ' || pg_get_expr(adbin, adrelid),
              CASE WHEN attidentity <> '' THEN 'GENERATED ALWAYS AS IDENTITY (START 1000)' END),
              E',\\n  ' ORDER BY attnum)
            FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
          (SELECT string_agg(pg_get_constraintdef(oid), E',\\n  ' ORDER BY conname)
            FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n'))),
        (SELECT string_agg(pg_get_indexdef(indexrelid) || ';', E'\\n') FROM pg_index
          WHERE indrelid = c.oid AND indexrelid NOT IN (SELECT conindid FROM pg_constraint))) AS ddl
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind = 'r' AND nspname = ANY ('{SCHEMAS}') ORDER BY 1
      """;

  private static final String INSERTS =
      """
      SELECT format('INSERT INTO %%s OVERRIDING SYSTEM VALUE VALUES (%%s);', '%1$s',
        (SELECT string_agg(quote_nullable(CASE json_typeof(value)
            WHEN 'array' THEN ARRAY(SELECT json_array_elements_text(value))::text
            ELSE value #>> '{}' END), ', ') FROM json_each(to_json(t)))) AS insert
      FROM %1$s t ORDER BY 1
      """;

  private Dumps() {}

  /** SQL for the tables of schema cdcsink and of these others, with their rows. */
  public static String of(PostgresDatabase database, String... otherSchemas) {
    var sql = new StringJoiner("\n").add("CREATE SCHEMA cdcsink;");
    String schemas =
        Stream.concat(Stream.of("cdcsink"), Stream.of(otherSchemas)).collect(joining(","));
    for (Row table : database.query(DEFINITIONS.replace("SCHEMAS", schemas))) {
      sql.add("").add(table.text("ddl"));
      database
          .query(INSERTS.formatted(table.text("name")))
          .forEach(row -> sql.add(row.text("insert")));
    }
    return sql.toString();
  }

  /** A command a line for the server's strings and hashes. Tabs part its words. */
  public static String of(RedisServer redis) {
    var commands = new StringJoiner("\n");
    for (String key : redis.keys("")) {
      if (redis.command("TYPE", key) instanceof String type && type.equals("hash")) {
        List<?> fields = (List<?>) requireNonNull(redis.command("HGETALL", key));
        commands.add(
            fields.stream().map(String::valueOf).collect(joining("\t", "HSET\t" + key + "\t", "")));
      } else {
        commands.add("SET\t" + key + "\t" + redis.command("GET", key));
      }
    }
    return commands.toString();
  }

  /** Runs the commands that {@link #of(RedisServer)} gave. */
  public static void load(RedisServer redis, String commands) {
    commands.lines().forEach(command -> redis.command(command.split("\t", -1)));
  }
}
