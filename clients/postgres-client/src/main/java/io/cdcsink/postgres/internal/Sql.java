package io.cdcsink.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcsink.change.Key;
import io.cdcsink.change.Table;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Cache;
import io.cdcsink.sink.Naming;
import io.r2dbc.spi.Readable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes names and arrays so that they stay text, and reads columns that cannot be null. */
public final class Sql {
  /** IF NOT EXISTS would need the right to create, and fail if another is creating it just now. */
  public static final String CREATE_OWN_SCHEMA =
      """
      DO $$ BEGIN
        IF to_regnamespace('cdcsink') IS NULL THEN CREATE SCHEMA cdcsink; END IF;
      EXCEPTION WHEN duplicate_schema OR unique_violation THEN NULL;
      END $$;
      """;

  private static final int MAX_NAME_BYTES = 63;

  private Sql() {}

  /** The server would cut a long name short without a word, and two names could become one. */
  public static String quote(String name) {
    if (name.isEmpty() || name.indexOf(0) >= 0 || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new SetupException(
          "'%s' cannot be a name in PostgreSQL, which allows 1 to 63 bytes and no NUL. Map it to another."
              .formatted(name.replace("\0", "\\0")));
    }
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A naming that gives the target as SQL spells it. */
  public static Naming qualified(Naming schemas, Naming tables) {
    var quoted = new Cache<String, String>(); // each change is named
    return new Naming() {
      @Override
      public String name(Table table, Key key) {
        String schema = schemas.name(table, key);
        String name = quoted.get(tables.name(table, key), Sql::quote);
        return schema.isEmpty() ? name : quoted.get(schema, Sql::quote) + "." + name;
      }

      @Override
      public String describe(Table table) {
        String schema = schemas.describe(table);
        return (schema.isEmpty() ? "public" : schema) + "." + tables.describe(table);
      }
    };
  }

  public static String columns(String alias, List<String> names) {
    return names.stream().map(name -> alias + "." + quote(name)).collect(joining(", "));
  }

  /** Text as an element of an array or an hstore. */
  public static String element(@Nullable String text) {
    return text == null ? "NULL" : '"' + escape(text) + '"';
  }

  private static String escape(String text) {
    return text.indexOf('"') < 0 && text.indexOf('\\') < 0
        ? text
        : text.replace("\\", "\\\\").replace("\"", "\\\"");
  }

  public static String text(Readable row, String column) {
    return requireNonNull(row.get(column, String.class));
  }

  public static List<String> texts(Readable row, String column) {
    return List.of(requireNonNull(row.get(column, String[].class)));
  }

  public static int integer(Readable row, String column) {
    return requireNonNull(row.get(column, Integer.class));
  }

  public static boolean flag(Readable row, String column) {
    return Boolean.TRUE.equals(row.get(column, Boolean.class));
  }
}
